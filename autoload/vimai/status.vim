" What the answer window's status line says.

let s:status = {'model': '', 'phase': '', 'tokens': 0}

function! vimai#status#update(fields) abort
  call extend(s:status, a:fields)
  call vimai#window#retitle()
endfunction

function! vimai#status#text() abort
  let [queued, references] = [vimai#queue#length() - 1, vimai#references#count()]
  return join(filter([
        \ s:status.model,
        \ empty(s:status.phase) && s:status.tokens ? s:status.tokens .. ' tokens' : s:status.phase,
        \ queued > 0 ? queued .. ' queued' : '',
        \ references ? references .. (references == 1 ? ' ref' : ' refs') : '',
        \ ], '!empty(v:val)'), ' | ')
endfunction
