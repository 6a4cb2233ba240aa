" The command line: `:ai` as `:AI`, and a server that starts while the question is typed.

let s:RANGE = '[ :0-9.,;$%*+-]|''.|/[^/]*/|\?[^?]*\?'
let s:MODIFIER = '<%(tab|vert%[ical]|hor%[izontal]|to%[pleft]|bo%[tright]|abo%[veleft]'
      \ .. '|bel%[owright]|lefta%[bove]|rightb%[elow]|sil%[ent]!?) '
let s:START = '\v\C^%(' .. s:RANGE .. '|' .. s:MODIFIER .. ')*'

let s:warmed = 0
let s:timer = -1

" An abbreviation would also change `:set ai` and `/ai`.
function! vimai#cmdline#leave() abort
  let line = getcmdline()
  let at = match(line, s:START .. '\zsai%([! ]|$)')
  if at >= 0
    call setcmdline(strpart(line, 0, at) .. 'AI' .. strpart(line, at + 2))
  endif
endfunction

" A timer, so that a mapping, which is not typed, does not wait for this.
function! vimai#cmdline#changed() abort
  if !s:warmed
    call timer_stop(s:timer)
    let s:timer = timer_start(0, function('s:warm'))
  endif
endfunction

function! s:warm(_) abort
  let typed = matchlist(getcmdline(), s:START .. '%(ai|AI(Ask|Edit|Add|Follow)=)[! ]+(.=)')
  if getcmdtype() !=# ':' || empty(typed) || vimai#client#is_locked()
    return
  endif
  " A slash command needs no model, and is quicker without its import.
  if empty(typed[1]) && typed[2] =~# '\m^/\=$'
    return vimai#client#start()
  endif
  let s:warmed = 1
  autocmd vimai CmdlineLeave : ++once let s:warmed = 0
  call vimai#warm(typed[1] =~# '\vAsk|Edit')
endfunction
