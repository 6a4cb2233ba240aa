" The keys in [AI Response].

let s:KEYS = [
      \ ['follow', '<CR>', 'call vimai#followup#open()', 'write a follow-up'],
      \ ['stop', '<C-c>', 'AICancel', 'cancel the answer'],
      \ ['hide', 'q', 'call vimai#window#hide()', 'hide the window'],
      \ ['close', 'Q', 'AIClose', 'cancel, close and discard'],
      \ ['next-turn', ']]', 'call vimai#answer#jump(1)', 'go to the next turn'],
      \ ['previous-turn', '[[', 'call vimai#answer#jump(-1)', 'go to the previous turn'],
      \ ['yank', 'gy', 'call vimai#answer#yank()', 'yank the last answer'],
      \ ['yank-code', 'gc', 'call vimai#answer#yank_code()', 'yank this code block'],
      \ ['put-code', 'gi', 'call vimai#answer#put_code()', 'put it at the code''s cursor'],
      \ ['propose', 'ga', 'call vimai#answer#propose()', 'propose it as an edit'],
      \ ['open', 'gf', 'call vimai#links#open()', 'open this path:line'],
      \ ['quickfix', 'gq', 'call vimai#links#quickfix()', 'list all of them in quickfix'],
      \ ['help-tag', 'K', 'call vimai#links#help()', 'open this help tag'],
      \ ['terminal', '!', 'AITerminal', 'go on in a terminal'],
      \ ['taller', '+', 'call vimai#size#step("height", 1)', 'taller'],
      \ ['shorter', '-', 'call vimai#size#step("height", -1)', 'shorter'],
      \ ['wider', '>', 'call vimai#size#step("width", 1)', 'wider'],
      \ ['narrower', '<', 'call vimai#size#step("width", -1)', 'narrower'],
      \ ['maximize', 'M', 'call vimai#size#maximize()', 'maximize, or restore'],
      \ ['reset-size', '=', 'call vimai#size#reset()', 'return to the configured size'],
      \ ['keys', 'g?', 'call vimai#answer#list_keys()', 'list these keys']]

function! vimai#answer#keys() abort
  return s:KEYS
endfunction

function! vimai#answer#list_keys() abort
  let keys = vimai#keys#describe(s:KEYS, '%-7s%s')
  let rows = (len(keys) + 1) / 2
  let lines = map(range(rows), 'trim(printf("%-40S%s", keys[v:val], get(keys, rows + v:val, "")))')
  call vimai#report#fill(vimai#report#open('[AI Keys]', []), lines)
endfunction

function! vimai#answer#jump(direction) abort
  let starts = map(copy(vimai#turns#all()), 'v:val.line')
  call filter(starts, '(v:val - line(".")) * a:direction > 0')
  let ahead = a:direction > 0 ? starts + [line('$')] : reverse(starts) + [1]
  execute 'normal!' get(ahead, v:count1 - 1, ahead[-1]) .. 'G0'
endfunction

function! vimai#answer#yank() abort
  let answered = filter(copy(vimai#turns#all()), '!empty(v:val.answer)')
  if empty(answered)
    return vimai#message#error('there is no answer to yank')
  endif
  call s:yank(split(trim(join(answered[-1].answer, ''), "\r\n", 2), '\r\=\n', 1))
endfunction

function! vimai#answer#yank_code() abort
  let block = s:block()
  if !empty(block)
    call s:yank(block.code)
  endif
endfunction

function! vimai#answer#put_code() abort
  let [block, window] = [s:block(), vimai#snapshot#window()]
  if empty(block)
    return
  elseif !window || !getbufvar(winbufnr(window), '&modifiable')
    return vimai#message#error('there is no modifiable code window to put it in')
  endif
  call vimai#answer#leave_for(window)
  let [line, is_empty] = [line('.'), getline(1, 2) ==# ['']]
  call call(is_empty ? 'setline' : 'append', [line, block.code])
  call cursor(line + !is_empty, 1)
endfunction

function! vimai#answer#propose() abort
  let [block, index] = [s:block(), vimai#turns#at(line('.'))]
  if empty(block)
    return
  elseif empty(vimai#turns#target(index))
    return vimai#message#error('this answer is about no code of yours: gi puts the block')
  elseif vimai#turns#all()[index].ending !=# 'done' || !block.closed
    return vimai#message#error('this answer is not whole, so it cannot be proposed')
  endif
  call vimai#proposal#open(vimai#turns#target(index), block.code, 1)
endfunction

" A float would cover the code.
function! vimai#answer#leave_for(window) abort
  if vimai#compat#float#is(win_getid())
    call vimai#window#hide()
  endif
  call win_gotoid(a:window)
endfunction

" The first and last line of the turn under the cursor.
function! vimai#answer#span() abort
  let [turns, index] = [vimai#turns#all(), vimai#turns#at(line('.'))]
  let next = get(turns, index + 1, {'line': line('$') + 1})
  return [index < 0 ? 1 : turns[index].line, next.line - 1]
endfunction

function! vimai#answer#fold() abort
  return stridx(getline(v:lnum), vimai#transcript#marks().reasoning) == 0
endfunction

function! vimai#answer#fold_text() abort
  let size = vimai#message#count(v:foldend - v:foldstart + 1, 'line')
  return printf('%sreasoning, %s ', vimai#transcript#marks().reasoning, size)
endfunction

function! s:block() abort
  let [first, last] = vimai#answer#span()
  return vimai#client#call('block', {'lines': getline(first, last), 'index': line('.') - first})
endfunction

function! s:yank(lines) abort
  " With 'clipboard' set, v:register is the clipboard, and a yank fills the unnamed one as well.
  for register in v:register =~# '\m["*+]' ? ['"', v:register] : [v:register]
    call setreg(register, a:lines, 'V')
  endfor
  call vimai#message#show(printf('Yanked %s.', vimai#message#count(len(a:lines), 'line')))
endfunction
