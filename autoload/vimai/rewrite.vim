" The one place where a proposal changes a buffer.

" Only the lines that differ, so that marks elsewhere stay, and as an undo step of its own.
function! vimai#rewrite#lines(buffer, old, new) abort
  let most = min([len(a:old), len(a:new)])
  let top = s:same_start(a:old, a:new, most)
  let bottom = s:same_start(reverse(copy(a:old)), reverse(copy(a:new)), most - top)
  let [new, kept] = [slice(a:new, top, len(a:new) - bottom), most - top - bottom]
  call setbufvar(a:buffer, '&undolevels', getbufvar(a:buffer, '&l:undolevels'))
  call setbufline(a:buffer, top + 1, slice(new, 0, kept))
  if len(a:new) > len(a:old)
    call appendbufline(a:buffer, top + kept, new[kept :])
  elseif len(a:new) < len(a:old)
    silent call deletebufline(a:buffer, top + kept + 1, len(a:old) - bottom)
  endif
endfunction

" By halves, since a loop over the lines of a large file would be felt.
function! s:same_start(one, other, most) abort
  let [low, high] = [0, a:most]
  while low < high
    let middle = (low + high) / 2
    if a:one[low : middle] ==# a:other[low : middle]
      let low = middle + 1
    else
      let high = middle
    endif
  endwhile
  return low
endfunction
