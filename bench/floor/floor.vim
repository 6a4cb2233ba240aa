" The least that a plugin can do: pass a question to a kept process, and append what it prints.

function! s:append(lines) abort
  let last = line('$', s:window)
  call setbufline(s:buffer, last, [getbufline(s:buffer, last)[0] .. a:lines[0]] + a:lines[1:])
  call win_execute(s:window, 'call cursor(line("$"), v:maxcol) | call winline()')
endfunction

function! s:ask(question) abort
  if !exists('s:window')
    botright 50vnew
    setlocal buftype=nofile undolevels=-1
    let [s:window, s:buffer] = [win_getid(), bufnr()]
    wincmd p
  endif
  call call(has('nvim') ? 'chansend' : 'ch_sendraw', [s:job, a:question .. "\n"])
endfunction

let s:job = has('nvim')
      \ ? jobstart(g:relay, {'on_stdout': {_, lines -> s:append(lines)}})
      \ : job_start(g:relay, {'mode': 'raw', 'out_cb': {_, text -> s:append(split(text, "\n", 1))}})

command! -nargs=+ AI call s:ask(<q-args>)
