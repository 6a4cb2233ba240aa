" Lines of a buffer that stay the same lines while it is edited.
"
" The numbers follow each change that the editor reports. Where a report says too little (a
" reload, a formatter, lines that were moved), the text that was last seen finds them again.

let s:anchors = []

" A greedy anchor also takes in lines that are added just above or below it.
function! vimai#anchor#new(buffer, first, last, greedy = 0) abort
  call vimai#compat#changes#watch(a:buffer)
  let anchor = {'buffer': a:buffer, 'path': vimai#facts#file(a:buffer), 'first': a:first,
        \ 'last': a:last, 'greedy': a:greedy, 'blurred': 0}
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
  call extend(a:anchor, {'first': a:span[0] + shift, 'last': a:span[1] + shift, 'tick': tick})
  let a:anchor.blurred = tick != getbufvar(a:anchor.buffer, 'changedtick')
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
    let [lines, anchor.blurred] = [readfile(anchor.path), 1]
  else
    return 1
  endif
  if !s:settle(anchor, lines)
    return 0
  endif
  call s:remember(anchor, lines)
  return 1
endfunction

" The lines from `first` up to `below` were replaced by `added` more.
function! vimai#anchor#changed(buffer, first, below, added) abort
  for anchor in s:anchors
    if anchor.buffer != a:buffer
      continue
    elseif a:first == a:below
      let anchor.last += a:first <= anchor.last + anchor.greedy
            \ || a:first + anchor.greedy <= anchor.first ? a:added : 0
      let anchor.first += a:first + anchor.greedy <= anchor.first ? a:added : 0
    elseif a:below <= anchor.first
      let [anchor.first, anchor.last] += [a:added, a:added]
    elseif a:first <= anchor.last
      let end = a:below + a:added
      let anchor.blurred = anchor.blurred
            \ || end > a:first && (a:first < anchor.first || a:below > anchor.last + 1)
      let anchor.first = min([anchor.first, end])
      let anchor.last = anchor.last + 1 >= a:below ? anchor.last + a:added : min([anchor.last, end - 1])
    endif
  endfor
endfunction

function! s:remember(anchor, lines) abort
  let a:anchor.lines = a:lines[a:anchor.first - 1 : a:anchor.last - 1]
  let a:anchor.is_unique = len(s:places(a:lines, a:anchor.lines)) == 1
  let a:anchor.starts_uniquely = count(a:lines, a:anchor.lines[0]) == 1
  let a:anchor.tick = bufloaded(a:anchor.buffer) ? getbufvar(a:anchor.buffer, 'changedtick') : -1
  let a:anchor.blurred = 0
endfunction

function! s:settle(anchor, lines) abort
  let [anchor, size] = [a:anchor, len(a:anchor.lines)]
  let anchor.last = min([anchor.last, a:lines ==# [''] && anchor.lines !=# [''] ? 0 : len(a:lines)])
  let is_gone = anchor.last < anchor.first
  if anchor.greedy || !is_gone && a:lines[anchor.first - 1 : anchor.last - 1] ==# anchor.lines
    return !is_gone
  endif
  let places = s:places(a:lines, anchor.lines)
  if is_gone ? !anchor.is_unique : !anchor.blurred
    call filter(places, '!is_gone && v:val <= anchor.last && v:val + size > anchor.first')
  endif
  if !empty(places)
    let anchor.first = s:nearest(places, anchor.first)
    let anchor.last = anchor.first + size - 1
    return 1
  elseif is_gone ? anchor.starts_uniquely && count(a:lines, anchor.lines[0]) == 1 : anchor.blurred
    " The text has changed too, so its first and last line are the best signs left.
    let first = s:nearest(s:places(a:lines, anchor.lines[:0]), anchor.first)
    let last = min([len(a:lines), first + size - 1])
    let ends = filter(s:places(a:lines, anchor.lines[-1:]), 'v:val >= first')
    let [anchor.first, anchor.last] = [first, s:nearest(ends, last)]
    return 1
  endif
  return !is_gone
endfunction

" Each line number at which `text` starts.
function! s:places(lines, text) abort
  let [places, at] = [[], index(a:lines, a:text[0])]
  while at >= 0 && len(places) < 1000
    if get(a:lines, at + len(a:text) - 1, 0) is# a:text[-1] && a:lines[at : at + len(a:text) - 1] ==# a:text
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
      call extend(anchor, {'buffer': a:buffer, 'blurred': 1, 'tick': -1})
      call vimai#anchor#update(anchor)
    endif
  endfor
endfunction

augroup vimai_anchor
  autocmd!
  autocmd BufUnload * call s:unloading(str2nr(expand('<abuf>')))
  autocmd BufReadPost * call s:read(str2nr(expand('<abuf>')))
augroup END
