" Which Python runs the server.

let s:ROOT = expand('<sfile>:p:h:h:h')

function! vimai#python#root() abort
  return s:ROOT
endfunction

" The command that runs `vimai`, or [] if there is none.
function! vimai#python#command() abort
  let venv = [s:ROOT .. '/.venv/bin/python', s:ROOT .. '/.venv/Scripts/python.exe']
  let python = get(filter(s:chosen() ==# '' ? venv : [s:chosen()], 'executable(v:val) == 1'), 0, '')
  if python !=# ''
    " -E keeps the PYTHONPATH of the user's project out.
    return [fnamemodify(exepath(python), ':p'), '-E', s:ROOT .. '/main.py']
  endif
  return s:chosen() ==# '' && executable('vimai') == 1 ? [exepath('vimai')] : []
endfunction

function! vimai#python#advice() abort
  if s:chosen() !=# ''
    return printf('check g:vimai_python (%s), or run `uv sync` in %s', s:chosen(), s:ROOT)
  endif
  return printf('run `uv sync` in %s, or :AIInstall', s:ROOT)
endfunction

function! s:chosen() abort
  let python = get(g:, 'vimai_python', '')
  return python[0] ==# '~' ? fnamemodify(python, ':p') : python
endfunction
