" Code that the model proposes, in a diff beside its buffer. Only accepting changes that buffer.

let s:KEYS = [
      \ ['accept', '<Leader>aa', 'AIAccept', 'accept'],
      \ ['reject', '<Leader>ar', 'AIReject', 'reject'],
      \ ['revise', '<Leader>ac', 'call vimai#proposal#revise()', 'change']]
let s:CHANGED = 'the code has changed since it was asked about, so it is not overwritten'
" How far an answer may repeat what is around its target, and still be recognized.
let s:CONTEXT_LINES = 1000

let s:open = {}
let s:waiting = []

" `target` is from turns.vim. With `reopen`, the answer window comes back afterwards.
function! vimai#proposal#open(target, code, reopen) abort
  if empty(a:target)
    return vimai#message#error('the code that was asked about is no longer known: ask again')
  endif
  let [subject, anchor] = [a:target.subject, a:target.subject.anchor]
  if vimai#anchor#update(anchor) && anchor.lines ==# get(a:target, 'replaced', [[]])[0]
    " What was accepted has been undone.
    let [a:target.original, subject.selected, subject.cursor] = a:target.replaced
  endif
  let [original, top] = [a:target.original, max([1, anchor.first - s:CONTEXT_LINES])]
  let place = {'original': original, 'selected': subject.selected,
        \ 'above': anchor.first > 1 ? getbufline(anchor.buffer, top, anchor.first - 1) : [],
        \ 'below': getbufline(anchor.buffer, anchor.last + 1, anchor.last + s:CONTEXT_LINES)}
  " A number stands for a line that stays.
  let Whole = {lines -> map(lines, {_, each -> type(each) == v:t_number ? original[each] : each})}
  let fields = {'code': a:code, 'place': place, 'cursor': subject.cursor, 'current': anchor.lines}
  call vimai#client#request('fit', fields, {'done': {event -> s:arrived({'target': a:target,
        \ 'original': event.untouched ? fields.current : original, 'code': Whole(event.lines),
        \ 'subject': subject, 'reopen': a:reopen})}})
endfunction

function! s:arrived(proposal) abort
  if get(s:open, 'target', {}) is a:proposal.target
    call insert(s:waiting, a:proposal)
    return s:close()
  endif
  call add(s:waiting, a:proposal)
  if !empty(s:open)
    call vimai#message#show('Another proposal follows this one.')
  endif
  call s:show_next()
endfunction

function! s:show_next(...) abort
  while empty(s:open) && !empty(s:waiting)
    " Windows that close would end a selection, or the line that a follow-up is typed in.
    let is_typing = mode() !=# 'n' && &filetype ==# 'vimaifollowup'
    if is_typing || mode() =~? "\\m[vs\<C-v>\<C-s>]" || vimai#client#is_locked()
      return timer_start(100, function('s:show_next'))
    endif
    call s:show(remove(s:waiting, 0))
  endwhile
endfunction

function! s:show(proposal) abort
  let [anchor, code] = [a:proposal.subject.anchor, a:proposal.code]
  if !bufloaded(anchor.buffer)
    return vimai#message#error('the buffer that was asked about is closed')
  elseif !vimai#anchor#update(anchor) || anchor.lines !=# a:proposal.original
    return vimai#message#error(s:CHANGED)
  elseif code ==# anchor.lines
    return vimai#message#show('The answer leaves the code as it is.')
  endif
  let lines = getbufline(anchor.buffer, 1, '$')
  let s:open = extend(a:proposal, {'before': lines, 'after': s:spliced(lines, anchor, code),
        \ 'first': anchor.first,
        \ 'greedy': vimai#anchor#new(anchor.buffer, anchor.first, anchor.last, 1)})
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
  call vimai#rewrite#lines(anchor.buffer, lines, after)
  call s:retarget(open.target, open.subject, first, open.code)
  call s:close('Accepted; u undoes it.')
endfunction

function! vimai#proposal#reject() abort
  if empty(s:open)
    return vimai#message#error('there is no proposal')
  endif
  call s:close('Rejected.')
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

" A later answer about this code is about what now stands there.
function! s:retarget(target, subject, first, code) abort
  let subject = a:subject
  call vimai#subject#release(subject)
  if empty(a:code)
    unlet! a:target.subject
  else
    let subject.anchor = vimai#anchor#new(subject.anchor.buffer, a:first, a:first + len(a:code) - 1)
    let a:target.replaced = [a:target.original, subject.selected, subject.cursor]
    let [a:target.original, subject.selected, subject.cursor] = [a:code, [], 0]
  endif
endfunction

function! s:close(message = '') abort
  if empty(s:open)
    return
  endif
  let [open, s:open] = [s:open, {}]
  call vimai#anchor#release(open.greedy)
  call vimai#diff#close(open.view)
  if !empty(a:message)
    call vimai#message#show(a:message)
  endif
  call s:show_next()
  if !empty(s:open)
    let s:open.reopen = open.reopen || s:open.reopen
  elseif open.reopen
    call vimai#window#open('')
  endif
endfunction
