" Which Python runs the server.

let s:ROOT = expand('<sfile>:p:h:h:h')
" Where a wheel puts this folder inside a virtual environment.
let s:IN_VENV = '\v\c[\/]lib%(64)?%([\/]python[^\/]+)?[\/]site-packages[\/]vimai[\/]runtime$'

function! vimai#python#root() abort
  return s:ROOT
endfunction

" The command that runs `vimai`, or [] if there is none.
function! vimai#python#command() abort
  let pythons = s:chosen() ==# '' ? s:own() : [s:chosen()]
  let python = get(filter(pythons, 'executable(v:val) == 1'), 0, '')
  if python !=# ''
    " -E keeps the PYTHONPATH of the user's project out.
    return [fnamemodify(exepath(python), ':p'), '-E', s:ROOT .. '/main.py']
  endif
  return s:chosen() ==# '' && executable('vimai') == 1 ? [exepath('vimai')] : []
endfunction

function! vimai#python#advice() abort
  let is_wheel = s:ROOT =~# s:IN_VENV
  let remedy = is_wheel ? 'install vimai again' : 'run `uv sync` in ' .. s:ROOT
  if s:chosen() !=# ''
    return printf('check g:vimai_python (%s), or %s', s:chosen(), remedy)
  endif
  return is_wheel ? remedy : remedy .. ', or :AIInstall'
endfunction

function! s:own() abort
  let outer = substitute(s:ROOT, s:IN_VENV, '', '')
  let venv = outer !=# s:ROOT && filereadable(outer .. '/pyvenv.cfg') ? outer : s:ROOT .. '/.venv'
  return [venv .. '/bin/python', venv .. '/Scripts/python.exe']
endfunction

function! s:chosen() abort
  let python = get(g:, 'vimai_python', '')
  return python[0] ==# '~' ? fnamemodify(python, ':p') : python
endfunction
