" :AIShare, which lets coding agents see a Vim. Any Neovim can be asked as it is.

let s:RESTART_MS = 2000

let s:request = 0

function! vimai#share#set(on, is_quiet = 0) abort
  let Say = a:is_quiet ? {_ -> 0} : function('vimai#message#show')
  if !empty(vimai#compat#editor#address())
    return Say('Neovim can always be asked, at ' .. vimai#compat#editor#address())
  endif
  call vimai#client#cancel(s:request)
  let s:request = 0
  if !a:on
    return Say('Not sharing.')
  endif
  let state = {'is_up': 0}
  let s:request = vimai#client#request('share', {}, {'background': 1,
        \ 'say': {event -> [extend(state, {'is_up': 1}), Say(event.text)]},
        \ 'failed': function('s:failed', [state])})
endfunction

" A socket that worked went down with its server, and the next server can open it again.
function! s:failed(state, event) abort
  if a:state.is_up
    call timer_start(s:RESTART_MS, {-> s:request ? vimai#share#set(1, 1) : 0})
  else
    call vimai#message#error(a:event.message)
  endif
endfunction
