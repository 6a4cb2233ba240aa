" Code that the model proposes, in a diff beside its buffer. Only accepting changes that buffer.

let s:KEYS = [
      \ ['accept', '<Leader>aa', 'AIAccept', 'accept'],
      \ ['reject', '<Leader>ar', 'AIReject', 'reject'],
      \ ['revise', '<Leader>ac', 'call vimai#proposal#revise()', 'change']]
let s:CHANGED = 'the code has changed since it was asked about, so it is not overwritten'

let s:open = {}

" `target` is from turns.vim. With `reopen`, the answer window comes back afterwards.
function! vimai#proposal#open(target, code, reopen) abort
  if empty(a:target)
    return vimai#message#error('the code that was asked about is no longer known: ask again')
  endif
  let [subject, original] = [a:target.subject, a:target.original]
  " A number stands for a line that stays.
  let Whole = {lines -> map(lines, {_, each -> type(each) == v:t_number ? original[each] : each})}
  call vimai#client#request('fit', {'code': a:code, 'original': original,
        \ 'selected': subject.selected, 'cursor': subject.cursor},
        \ {'done': {event -> s:propose(a:target, Whole(event.lines), a:reopen)}})
endfunction

function! s:propose(target, code, reopen) abort
  call s:close()
  let anchor = a:target.subject.anchor
  if !bufloaded(anchor.buffer)
    return vimai#message#error('the buffer that was asked about is closed')
  elseif !vimai#anchor#update(anchor) || anchor.lines !=# a:target.original
    return vimai#message#error(s:CHANGED)
  elseif a:code ==# anchor.lines
    return vimai#message#show('The answer leaves the code as it is.')
  endif
  let lines = getbufline(anchor.buffer, 1, '$')
  let s:open = {'target': a:target, 'subject': a:target.subject, 'original': anchor.lines,
        \ 'code': a:code, 'reopen': a:reopen, 'before': lines,
        \ 'first': anchor.first, 'after': s:spliced(lines, anchor, a:code),
        \ 'greedy': vimai#anchor#new(anchor.buffer, anchor.first, anchor.last, 1)}
  let s:open.view = vimai#diff#open(anchor.buffer, s:open.after, anchor.first, s:KEYS,
        \ function('s:close'))
  call vimai#message#show('Proposal: :AIAccept, :AIReject, or `do` for one hunk.')
endfunction

function! vimai#proposal#accept() abort
  if empty(s:open)
    return vimai#message#error('there is no proposal')
  endif
  let [open, anchor] = [s:open, s:open.subject.anchor]
  if !bufloaded(anchor.buffer) || !getbufvar(anchor.buffer, '&modifiable')
    return vimai#message#error('the buffer is closed, or not modifiable')
  endif
  " Hunks that were taken may lie just outside the target, or anywhere that Vim's diff put them.
  let lines = getbufline(anchor.buffer, 1, '$')
  let spans = filter([open.greedy, anchor], 'vimai#anchor#update(v:val) || v:val.greedy')
  let versions = [[open.before, lines, open.after]] + map(copy(spans),
        \ {_, span -> [open.original, slice(lines, span.first - 1, span.last), open.code]})
  let index = get(vimai#client#call('untouched', {'versions': versions}), 'index', -2)
  if index < 0
    return index == -1 ? vimai#message#error(s:CHANGED) : 0
  endif
  let first = index ? spans[index - 1].first : open.first
  let after = index ? s:spliced(lines, spans[index - 1], open.code) : open.after
  call s:write(anchor.buffer, lines, after)
  call s:retarget(open.target, open.subject, first, open.code)
  call s:close()
  call vimai#message#show('Accepted; u undoes it.')
endfunction

function! vimai#proposal#reject() abort
  if empty(s:open)
    return vimai#message#error('there is no proposal')
  endif
  call s:close()
  call vimai#message#show('Rejected.')
endfunction

function! vimai#proposal#revise() abort
  let subject = s:open.subject
  let text = input('Change: ')
  if text =~# '\m\S'
    let reopen = s:open.reopen
    call s:close()
    call vimai#queue#add({'lines': ['Change your proposal: ' .. text], 'subject': subject,
          \ 'edit': 1, 'follow': 1, 'was_visible': reopen})
  endif
endfunction

function! s:spliced(lines, span, code) abort
  return slice(a:lines, 0, a:span.first - 1) + a:code + a:lines[a:span.last :]
endfunction

" Only the lines that differ, so that marks elsewhere stay, and as an undo step of its own.
function! s:write(buffer, old, new) abort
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

" A later answer about this code is about what now stands there.
function! s:retarget(target, subject, first, code) abort
  let subject = a:subject
  call vimai#subject#release(subject)
  if empty(a:code)
    unlet! a:target.subject
  else
    let subject.anchor = vimai#anchor#new(subject.anchor.buffer, a:first, a:first + len(a:code) - 1)
    let [a:target.original, subject.selected, subject.cursor] = [a:code, [], 0]
  endif
endfunction

function! s:close() abort
  if !empty(s:open)
    let [open, s:open] = [s:open, {}]
    call vimai#anchor#release(open.greedy)
    call vimai#diff#close(open.view)
    if open.reopen
      call vimai#window#open('')
    endif
  endif
endfunction
