" What the answer window's status line says.

let s:status = {'model': '', 'phase': '', 'tokens': 0}

function! vimai#status#update(fields) abort
  call extend(s:status, a:fields)
  call vimai#window#retitle()
endfunction

function! vimai#status#text() abort
  let queued = vimai#queue#length() - 1
  return join(filter([
        \ s:status.model,
        \ empty(s:status.phase) && s:status.tokens ? s:status.tokens .. ' tokens' : s:status.phase,
        \ queued > 0 ? queued .. ' queued' : '',
        \ vimai#references#summary(),
        \ ], '!empty(v:val)'), ' | ')
endfunction

" In a narrow window, the name and the hint give way first.
function! vimai#status#line() abort
  let room = winwidth(0) - strdisplaywidth(vimai#status#text()) - 2
  let key = vimai#keys#get('keys', 'g?')
  let hint = empty(key) ? '' : '%=' .. substitute(key, '%', '%%', 'g') .. ' keys'
  return (room >= 14 ? '[AI Response] ' : '') .. '%<%{vimai#status#text()}'
        \ .. (room >= 14 + len(hint) ? hint : '')
endfunction
