" The line for a follow-up. It is a window of its own below the answer, so the transcript stays
" read-only, and text that streams in cannot move the cursor.

let s:KEYS = [
      \ ['follow-send', '<CR>', 'call vimai#followup#send()', 'send', 'ni'],
      \ ['follow-discard', 'q', 'call vimai#followup#discard()', '']]

let s:buffer = -1

function! vimai#followup#open() abort
  if !bufloaded(s:buffer)
    let s:buffer = vimai#scratch#buffer('[AI Follow-up]', 'vimaifollowup', s:KEYS)
  endif
  if bufwinid(s:buffer) < 0
    call vimai#scratch#dress(s:create(win_getid()), vimai#keys#statusline('[AI Follow-up]', s:KEYS))
  endif
  call win_gotoid(bufwinid(s:buffer))
  call vimai#warm(0)
  startinsert!
endfunction

function! vimai#followup#send() abort
  let lines = getline(1, '$')
  call vimai#followup#discard()
  if match(lines, '\m\S') >= 0
    call vimai#queue#add({'lines': lines, 'follow': 1, 'Failed': function('s:restore', [lines])})
  endif
endfunction

function! vimai#followup#discard() abort
  if bufloaded(s:buffer)
    call vimai#scratch#fill(s:buffer, [])
    call vimai#followup#hide()
  endif
endfunction

" The draft stays for the next time.
function! vimai#followup#hide() abort
  if bufnr() == s:buffer
    stopinsert
    call win_gotoid(vimai#window#id())
  endif
  call map(win_findbuf(s:buffer), 'vimai#scratch#close(v:val)')
endfunction

function! s:create(answer) abort
  if vimai#compat#float#is(a:answer)
    let [row, column] = win_screenpos(a:answer)
    return vimai#compat#float#open(s:buffer, {'row': row + winheight(a:answer) + 1,
          \ 'col': column - 1, 'width': winwidth(a:answer), 'height': 1, 'zindex': 60}, 'rounded')
  endif
  let window = vimai#scratch#split(a:answer, 'belowright', s:buffer)
  call win_execute(window, 'resize 2 | setlocal winfixheight')
  call vimai#window#follow(vimai#window#following(line('$'), 0))
  return window
endfunction

function! s:restore(lines) abort
  if getbufline(s:buffer, 1, 2) ==# ['']
    call vimai#scratch#fill(s:buffer, a:lines)
  endif
endfunction
