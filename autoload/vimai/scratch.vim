" vimai's own buffers, and windows that open without taking the cursor.

" `keys` are rows for keys.vim.
function! vimai#scratch#buffer(name, filetype, keys, options = {}) abort
  noautocmd let buffer = bufadd(a:name)
  " Without 'nomodeline', an answer could set options.
  let options = {'buftype': 'nofile', 'bufhidden': 'hide', 'swapfile': 0, 'undofile': 0,
        \ 'modeline': 0}
  for [name, value] in items(extend(options, a:options))
    noautocmd call setbufvar(buffer, '&' .. name, value)
  endfor
  call setbufvar(buffer, 'vimai', 1)
  " As 'nofile', whatever it is to be: no file of that name is read.
  noautocmd call setbufvar(buffer, '&buftype', 'nofile')
  noautocmd silent call bufload(buffer)
  noautocmd call setbufvar(buffer, '&buftype', options.buftype)
  " Only an autocommand can run in a buffer that has no window. An ftplugin may be turned off.
  let s:keys = a:keys
  execute printf('autocmd vimai FileType <buffer=%d> ++once call vimai#keys#map(s:keys)', buffer)
  call setbufvar(buffer, '&filetype', a:filetype)
  return buffer
endfunction

function! vimai#scratch#fill(buffer, lines) abort
  let modifiable = getbufvar(a:buffer, '&modifiable')
  noautocmd call setbufvar(a:buffer, '&modifiable', 1)
  silent call deletebufline(a:buffer, len(a:lines) + 1, '$')
  call setbufline(a:buffer, 1, empty(a:lines) ? [''] : a:lines)
  noautocmd call setbufvar(a:buffer, '&modifiable', modifiable)
endfunction

" Split `window` to show `buffer`, and return the new window. The mode and the cursor stay.
function! vimai#scratch#split(window, mods, buffer) abort
  let [previous, current] = [win_getid(winnr('#')), win_getid()]
  noautocmd call win_execute(a:window, [
        \ 'keepalt ' .. a:mods .. ' split',
        \ 'keepalt keepjumps buffer ' .. a:buffer,
        \ 'let window = win_getid()',
        \ 'call win_gotoid(previous)',
        \ 'call win_gotoid(current)'])
  return window
endfunction

" The options of a window for prose, whatever it took from the one that it was split from.
function! vimai#scratch#dress(window, statusline) abort
  noautocmd call win_execute(a:window, [
        \ 'setlocal wrap linebreak breakindent nolist nospell nonumber norelativenumber nodiff',
        \ 'setlocal noscrollbind nocursorbind nocursorcolumn colorcolumn= signcolumn=no',
        \ 'setlocal foldcolumn=0 foldmethod=manual',
        \ vimai#compat#float#is(a:window) ? '' : 'let &l:statusline = a:statusline'])
endfunction

" The last window of all cannot close, so it gets an empty buffer.
function! vimai#scratch#close(window) abort
  try
    call win_execute(a:window, 'close')
  catch /\m:E444:/
    call win_execute(a:window, 'enew')
  endtry
endfunction

function! vimai#scratch#wipe(buffer) abort
  if bufexists(a:buffer)
    execute 'silent bwipeout!' a:buffer
  endif
endfunction

" A session file brings back only the name of one, as that of an ordinary file.
function! vimai#scratch#drop_if_restored() abort
  if !has_key(b:, 'vimai') && !filereadable(bufname())
    let buffer = bufnr()
    call timer_start(0, {-> vimai#scratch#wipe(buffer)})
  endif
endfunction

" `saved` has the `layout` and `sizes` from before a split that has now closed.
function! vimai#scratch#restore_sizes(saved) abort
  if winnr('$') > 1 && winlayout() ==# get(a:saved, 'layout', [])
    execute a:saved.sizes
  endif
endfunction
