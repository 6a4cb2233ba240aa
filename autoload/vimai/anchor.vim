" Lines of a buffer that stay the same lines while it is edited.
"
" The numbers follow each change that the editor reports. Where a report says too little, the
" anchor is in `doubt`, and the text that was last seen finds the lines again.

" The numbers are right; the text may have moved; it may have moved and changed, as in a reload or
" under a formatter.
let [s:SURE, s:MOVED, s:REWRITTEN] = range(3)
let s:MAX_PLACES = 1000
let s:SIGN_LINES = 20

let s:anchors = []

" A greedy anchor also takes in lines that are added just above or below it.
function! vimai#anchor#new(buffer, first, last, greedy = 0) abort
  call vimai#compat#changes#watch(a:buffer)
  let anchor = {'buffer': a:buffer, 'path': vimai#facts#file(a:buffer), 'first': a:first,
        \ 'last': a:last, 'greedy': a:greedy}
  call s:remember(anchor, getbufline(a:buffer, 1, '$'))
  call add(s:anchors, anchor)
  return anchor
endfunction

" Move it to `span` of `lines`, which the buffer held when the anchor was on line `line`.
function! vimai#anchor#widen(anchor, lines, line, span) abort
  call vimai#compat#changes#flush(a:anchor.buffer)
  let [tick, shift] = [a:anchor.tick, a:anchor.first - a:line]
  let [a:anchor.first, a:anchor.last] = a:span
  call s:remember(a:anchor, a:lines)
  call extend(a:anchor, {'first': a:span[0] + shift, 'last': a:span[1] + shift, 'tick': tick,
        \ 'doubt': tick == a:anchor.tick ? s:SURE : s:REWRITTEN})
endfunction

function! vimai#anchor#release(anchor) abort
  call filter(s:anchors, 'v:val isnot a:anchor')
endfunction

" Bring `first`, `last` and `lines` up to date. Returns 0 if the lines are all gone.
function! vimai#anchor#update(anchor) abort
  let [anchor, buffer] = [a:anchor, a:anchor.buffer]
  call vimai#compat#changes#flush(buffer)
  if bufloaded(buffer)
    let anchor.path = vimai#facts#file(buffer)
    if anchor.tick == getbufvar(buffer, 'changedtick')
      return 1
    endif
    let lines = getbufline(buffer, 1, '$')
  elseif filereadable(anchor.path)
    let [lines, anchor.doubt] = [readfile(anchor.path), s:REWRITTEN]
  else
    return 1
  endif
  " A buffer keeps one empty line when all are deleted.
  let anchor.last = min([anchor.last, lines ==# [''] && anchor.lines !=# [''] ? 0 : len(lines)])
  if anchor.doubt >= s:MOVED && !anchor.greedy
    call s:find(anchor, lines)
  endif
  if s:is_joined_upwards(anchor, lines)
    let [anchor.first, anchor.last] = [anchor.first - 1, max([anchor.last, anchor.first - 1])]
  elseif anchor.last < anchor.first
    return 0
  endif
  call s:remember(anchor, lines)
  return 1
endfunction

" The lines from `first` up to `below` have been replaced by `added` more.
function! vimai#anchor#changed(buffer, first, below, added) abort
  for anchor in s:anchors
    if anchor.buffer == a:buffer
      let doubt = a:first == a:below ? s:inserted(anchor, a:first, a:added)
            \ : s:replaced(anchor, a:first, a:below, a:added)
      let anchor.doubt = max([anchor.doubt, doubt])
    endif
  endfor
endfunction

function! s:inserted(anchor, line, added) abort
  let may_undo = index(a:anchor.deleted, [a:line, a:added]) >= 0
  if a:line + a:anchor.greedy <= a:anchor.first
    let [a:anchor.first, a:anchor.last] += [a:added, a:added]
  elseif a:line <= a:anchor.last + a:anchor.greedy
    let a:anchor.last += a:added
  endif
  return may_undo ? s:MOVED : s:SURE
endfunction

function! s:replaced(anchor, first, below, added) abort
  if a:below <= a:anchor.first
    let [a:anchor.first, a:anchor.last] += [a:added, a:added]
    return s:SURE
  elseif a:first > a:anchor.last
    return s:SURE
  endif
  let end = a:below + a:added
  let straddles = a:first < a:anchor.first || a:below > a:anchor.last + 1
  let a:anchor.first = min([a:anchor.first, end])
  let a:anchor.last = a:anchor.last + 1 >= a:below
        \ ? a:anchor.last + a:added : min([a:anchor.last, end - 1])
  if end == a:first
    call add(a:anchor.deleted, [a:first, -a:added])
    " Moving lines, and filtering them, add the new ones first and then delete these.
    return a:anchor.last < a:anchor.first ? s:REWRITTEN : s:SURE
  endif
  return straddles && a:added ? s:REWRITTEN : straddles || a:added ? s:MOVED : s:SURE
endfunction

function! s:remember(anchor, lines) abort
  let a:anchor.lines = a:lines[a:anchor.first - 1 : a:anchor.last - 1]
  let a:anchor.above = a:anchor.first > 1 ? a:lines[a:anchor.first - 2] : ''
  " Offsets of lines that stand nowhere else. After the first, the longest is the likeliest.
  let lengths = map(a:anchor.lines[1 : s:SIGN_LINES], 'strlen(v:val)')
  let a:anchor.signs = filter(uniq([0, index(lengths, max(lengths)) + 1]),
        \ 'count(a:lines, a:anchor.lines[v:val]) == 1')
  let a:anchor.is_unique = !empty(a:anchor.signs) || len(s:places(a:lines, a:anchor.lines)) == 1
  let a:anchor.tick = bufloaded(a:anchor.buffer) ? getbufvar(a:anchor.buffer, 'changedtick') : -1
  let [a:anchor.doubt, a:anchor.deleted] = [s:SURE, []]
endfunction

function! s:find(anchor, lines) abort
  let [anchor, size] = [a:anchor, len(a:anchor.lines)]
  let is_gone = anchor.last < anchor.first
  let places = s:places(a:lines, anchor.lines)
  " Text that had a twin is not looked for far away, where it could be the twin.
  if !anchor.is_unique && (is_gone || anchor.doubt < s:REWRITTEN)
    call filter(places, '!is_gone && v:val <= anchor.last && v:val + size > anchor.first')
  endif
  let signs = filter(copy(anchor.signs), 'count(a:lines, anchor.lines[v:val]) == 1')
  if !empty(places)
    let anchor.first = s:nearest(places, anchor.first)
    let anchor.last = anchor.first + size - 1
  elseif anchor.doubt == s:REWRITTEN && !empty(signs)
    let anchor.first = max([1, index(a:lines, anchor.lines[signs[0]]) + 1 - signs[0]])
    let last = min([len(a:lines), anchor.first + size - 1])
    let ends = filter(s:places(a:lines, anchor.lines[-1:]), 'abs(v:val - last) < size')
    let anchor.last = s:nearest(ends, last)
  endif
endfunction

" Editors report a join as a change to the upper line, and the loss of the lower.
function! s:is_joined_upwards(anchor, lines) abort
  let [above, now] = [get(a:lines, a:anchor.first - 2, ''), get(a:lines, a:anchor.first - 1, '')]
  let Bare = {text -> substitute(text, '\m\s', '', 'g')}
  return a:anchor.first > 1 && above !=# a:anchor.above && now !=# a:anchor.lines[0]
        \ && a:anchor.lines[0] =~# '\m\S'
        \ && Bare(above) ==# Bare(a:anchor.above .. a:anchor.lines[0])
endfunction

" Each line number at which `text` starts.
function! s:places(lines, text) abort
  let [places, at, rest] = [[], index(a:lines, a:text[0]), len(a:text) - 1]
  while at >= 0 && len(places) < s:MAX_PLACES
    if get(a:lines, at + rest, 0) is# a:text[-1] && a:lines[at : at + rest] ==# a:text
      call add(places, at + 1)
    endif
    let at = index(a:lines, a:text[0], at + 1)
  endwhile
  return places
endfunction

function! s:nearest(places, line) abort
  return get(sort(a:places, {a, b -> abs(a - a:line) - abs(b - a:line)}), 0, a:line)
endfunction

function! s:unloading(buffer) abort
  for anchor in filter(copy(s:anchors), 'v:val.buffer == a:buffer')
    call vimai#anchor#update(anchor)
  endfor
endfunction

function! s:read(buffer) abort
  let path = vimai#facts#file(a:buffer)
  for anchor in s:anchors
    if anchor.buffer == a:buffer || path !=# '' && anchor.path ==# path
      call vimai#compat#changes#watch(a:buffer)
      call extend(anchor, {'buffer': a:buffer, 'doubt': s:REWRITTEN, 'tick': -1})
      call vimai#anchor#update(anchor)
    endif
  endfor
endfunction

augroup vimai_anchor
  autocmd!
  autocmd BufUnload * call s:unloading(str2nr(expand('<abuf>')))
  autocmd BufReadPost * call s:read(str2nr(expand('<abuf>')))
augroup END
