" Ordinary settings that careless plugins trip over. `pytest --unusual-vimrc` adds them.
set ignorecase gdefault nomagic selection=exclusive virtualedit=all autochdir
set splitbelow nosplitright nohidden clipboard=unnamedplus
let &shell = exepath(has('nvim') ? 'fish' : 'csh')
let g:mapleader = ' '
noremap : ;
noremap ; :
noremap y "_y
if has('nvim')
  let s:board = [[''], 'v']
  function! s:copy(lines, type) abort
    let s:board = [a:lines, a:type]
  endfunction
  let g:clipboard = {
        \ 'copy': {'+': function('s:copy'), '*': function('s:copy')},
        \ 'paste': {'+': {-> s:board}, '*': {-> s:board}}}
endif
