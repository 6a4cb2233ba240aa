" `vimai try` sources this after the user's vimrc, which may have reset 'runtimepath'.

let s:root = expand('<sfile>:p:h:h:h')

function! vimai#try#start(python) abort
  let g:vimai_python = a:python
  let &runtimepath = escape(s:root, ',') .. ',' .. &runtimepath
  execute 'source' fnameescape(s:root .. '/plugin/vimai.vim')
  " Without help, as in a read-only installation, the rest still works.
  silent! execute 'helptags' fnameescape(s:root .. '/doc')
  autocmd VimEnter * ++once call timer_start(0, function('s:hint'))
endfunction

function! s:hint(timer) abort
  let hint = 'Type  :AI What is a Vim macro?  or  :help vimai'
  if &compatible
    let hint = "vimai cannot load while 'compatible' is set"
  endif
  redraw
  echo strpart(hint, 0, v:echospace)
endfunction
