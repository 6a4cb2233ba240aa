" Terminal windows: one that goes on with the conversation, and one that installs.

let s:OPENERS = {'tab': 'tabnew', 'split': 'botright new', 'vsplit': 'botright vnew', 'float': ''}

function! vimai#terminal#continue(mods) abort
  let position = a:mods =~# '\vtab>' ? 'tab' : a:mods =~# '\v<vertical>' ? 'vsplit'
        \ : !empty(a:mods) ? 'split' : get(g:, 'vimai_terminal', 'tab')
  if !has_key(s:OPENERS, position)
    return vimai#message#error('g:vimai_terminal must be tab, split, vsplit or float')
  elseif vimai#queue#length()
    return vimai#message#error('an answer is on its way: wait for it, or :AICancel')
  endif
  call vimai#client#request('terminal', {}, {'done': function('s:take_over', [position])})
endfunction

function! s:take_over(position, event) abort
  call vimai#window#hide()
  call s:open(a:position, a:event.command, a:event.cwd, a:event.environment, '')
endfunction

function! vimai#terminal#install() abort
  if executable('uv') != 1
    return vimai#message#error('installing needs uv on PATH: see https://docs.astral.sh/uv/')
  elseif !filereadable(vimai#python#root() .. '/pyproject.toml')
    return vimai#message#error('this copy came with `uv tool install`: run that again')
  endif
  " --inexact keeps the local model's extra, if it is there.
  call s:open('split', [exepath('uv'), 'sync', '--no-dev', '--inexact'], vimai#python#root(), {},
        \ 'vimai is installed: :AI asks, and :AIHealth checks the settings.')
endfunction

function! s:open(position, command, cwd, environment, success) abort
  if executable(a:command[0]) != 1
    return vimai#message#error('cannot run ' .. a:command[0])
  elseif a:position ==# 'float' && vimai#compat#float#exists()
    let place = vimai#compat#float#centred(&columns * 4 / 5, &lines * 4 / 5)
    call win_gotoid(vimai#compat#float#open(bufadd(''), place, 'rounded'))
  else
    execute s:OPENERS[a:position ==# 'float' ? 'vsplit' : a:position]
  endif
  let terminal = {'success': a:success}
  call vimai#compat#editor#terminal(a:command, a:cwd, a:environment,
        \ function('s:exited', [terminal]))
  let terminal.buffer = bufnr()
endfunction

" After a failure, its last words stay on the screen.
function! s:exited(terminal, status) abort
  if a:status == 0
    call timer_start(10, {-> [vimai#scratch#wipe(a:terminal.buffer),
          \ empty(a:terminal.success) ? 0 : vimai#message#show(a:terminal.success)]})
  endif
endfunction
