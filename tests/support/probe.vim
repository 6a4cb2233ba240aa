" Lets a test look at the editor's state without pressing a key.

function! s:answer(line) abort
  try
    return json_encode({'value': eval(json_decode(a:line))}) .. "\n"
  catch
    return json_encode({'error': v:exception}) .. "\n"
  endtry
endfunction

function! s:receive(channel, chunks, name) abort
  let s:lines[-1] ..= a:chunks[0]
  call extend(s:lines, a:chunks[1:])
  while len(s:lines) > 1
    call chansend(a:channel, s:answer(remove(s:lines, 0)))
  endwhile
endfunction

function! s:connect() abort
  if has('nvim')
    let s:lines = ['']
    call sockconnect('pipe', $PROBE, {'on_data': function('s:receive')})
  else
    let s:channel = ch_open('unix:' .. $PROBE, {
          \ 'mode': 'nl', 'callback': {channel, line -> ch_sendraw(channel, s:answer(line))}})
  endif
endfunction

" Keys are handled in order, so this count says that all before it were.
let g:probe_keys = 0
noremap  <C-_> <Cmd>let g:probe_keys += 1<CR>
noremap! <C-_> <Cmd>let g:probe_keys += 1<CR>
tnoremap <C-_> <Cmd>let g:probe_keys += 1<CR>

autocmd VimEnter * call s:connect()
