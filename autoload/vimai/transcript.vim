" The text of [AI Response].

scriptencoding utf-8

" What starts a line of each kind. The syntax file colours lines by these.
let s:MARKS = &encoding ==# 'utf-8'
      \ ? {'question': '▌ ', 'label': '▌+ ', 'reasoning': '┊ ', 'tool': '· ', 'error': '✗ '}
      \ : {'question': '>> ', 'label': '>>+ ', 'reasoning': ':: ', 'tool': '~~ ', 'error': '!! '}
let s:MARKS.note = s:MARKS.tool
" A question is the user's own text, so its start is enough to know it by.
let s:QUESTION_LINES = 40
let s:QUESTION_CHARACTERS = 2000

let s:buffer = -1
let s:kind = ''
let s:has_reasoning = 0
" The text of a buffer that the user wiped.
let s:kept = []

function! vimai#transcript#marks() abort
  return s:MARKS
endfunction

function! vimai#transcript#number() abort
  return s:buffer
endfunction

function! vimai#transcript#has_reasoning() abort
  return s:has_reasoning
endfunction

function! vimai#transcript#buffer() abort
  if !bufloaded(s:buffer)
    noautocmd call vimai#scratch#wipe(s:buffer)
    let s:buffer = vimai#scratch#buffer('[AI Response]', 'vimai', vimai#answer#keys(),
          \ {'modifiable': 0, 'undolevels': -1, 'synmaxcol': 1000})
    call s:refill()
    execute printf('autocmd vimai BufUnload <buffer=%d> let s:kept = getbufline(s:buffer, 1, "$")',
          \ s:buffer)
    execute printf('autocmd vimai BufReadCmd <buffer=%d> ++nested %s', s:buffer,
          \ 'call s:refill() | setlocal filetype=vimai')
  endif
  return s:buffer
endfunction

function! s:refill() abort
  call vimai#scratch#fill(s:buffer, s:kept)
  call vimai#fences#reset(s:buffer, s:kept)
  let s:kept = []
endfunction

" With `to_end`, it is brought into view even for a reader who has moved up.
function! vimai#transcript#question(lines, to_end) abort
  if get(g:, 'vimai_exchange_only')
    call vimai#transcript#replace([])
  endif
  call s:write([['question', join(a:lines, "\n")]], a:to_end)
endfunction

function! vimai#transcript#add(kind, text) abort
  call s:write([[a:kind, a:text]], 0)
endfunction

" Show `parts`, each a [kind, text], in place of everything.
function! vimai#transcript#replace(parts) abort
  let s:kind = ''
  call vimai#turns#clear()
  call vimai#scratch#fill(vimai#transcript#buffer(), [])
  let first = 0
  if get(g:, 'vimai_exchange_only')
    let first = len(a:parts) - 1 - index(reverse(map(copy(a:parts), 'v:val[0]')), 'question')
  endif
  call s:write(a:parts[first :], 1)
endfunction

" One write for all the parts. `lines` starts as the buffer's last line.
function! s:write(parts, to_end) abort
  let buffer = vimai#transcript#buffer()
  let last = getbufinfo(buffer)[0].linecount
  let lines = getbufline(buffer, last)
  for [kind, text] in a:parts
    call s:append(lines, last, kind, text)
  endfor
  let windows = vimai#window#following(last, a:to_end)
  noautocmd call setbufvar(buffer, '&modifiable', 1)
  call setbufline(buffer, last, lines)
  noautocmd call setbufvar(buffer, '&modifiable', 0)
  call vimai#window#follow(windows)
  call vimai#fences#scan(buffer, lines)
endfunction

function! s:append(lines, first, kind, text) abort
  let [lines, mark, text] = [a:lines, get(s:MARKS, a:kind, ''), a:text]
  let continues = a:kind ==# s:kind && (a:kind ==# 'text' || a:kind ==# 'reasoning')
  if !continues
    let text = a:kind ==# 'question' ? s:shortened(text) : trim(text, "\n", 1)
    if text ==# '' && a:kind !=# 'question'
      return
    endif
    call s:start_line(lines, a:kind)
    call s:note(a:kind, a:first + len(lines) - 1)
    let lines[-1] = mark
  endif
  if a:kind ==# 'text' && !empty(vimai#turns#all())
    call add(vimai#turns#all()[-1].answer, text)
  endif
  let pieces = split(text, "\n", 1)
  let lines[-1] ..= pieces[0]
  call extend(lines, empty(mark) ? pieces[1:] : map(pieces[1:], 'mark .. v:val'))
  " The CR of a CRLF, which may have come in an earlier piece.
  if stridx(text, "\r") >= 0 || len(pieces) > 1 && lines[-len(pieces)][-1:] ==# "\r"
    let end = len(lines) - 1
    call map(lines, 'v:key < end ? substitute(v:val, "\r$", "", "") : v:val')
  endif
  let s:kind = a:kind
endfunction

" Leave an empty last line to write on, after a blank one unless the kinds belong together.
function! s:start_line(lines, kind) abort
  if empty(s:kind)
    return
  elseif trim(a:lines[-1]) ==# trim(get(s:MARKS, s:kind, '')) && s:kind !=# 'question'
    let a:lines[-1] = ''
  else
    call add(a:lines, '')
  endif
  let together = a:kind ==# 'label' || s:kind .. a:kind =~# '\v^%(tool|note|error){2}$'
  call extend(a:lines, together ? [] : [''])
endfunction

function! s:note(kind, line) abort
  if a:kind ==# 'question'
    call vimai#turns#add(a:line)
  elseif a:kind ==# 'reasoning' && !s:has_reasoning
    let s:has_reasoning = 1
    call map(win_findbuf(s:buffer), 'vimai#window#dress(v:val)')
  elseif !empty(vimai#turns#all())
    let turn = vimai#turns#all()[-1]
    let turn.ending = a:kind ==# 'error' ? 'failed' : turn.ending
    if a:kind ==# 'text' && !empty(turn.answer)
      let turn.answer = [trim(join(turn.answer, ''), "\n", 2) .. "\n\n"]
    endif
  endif
endfunction

function! s:shortened(text) abort
  let lines = split(strcharpart(a:text, 0, s:QUESTION_CHARACTERS), "\n", 1)
  let start = join(lines[: s:QUESTION_LINES - 1], "\n")
  let rest = strlen(a:text) - strlen(start)
  return rest ? printf("%s\n[and %d more bytes, sent but not shown]", start, rest) : start
endfunction
