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
  let subject = a:target.subject
  call vimai#client#request('fit', {'code': a:code, 'original': a:target.original,
        \ 'selected': subject.selected, 'cursor': subject.cursor},
        \ {'done': {event -> s:propose(a:target, event.lines, a:reopen)}})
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
  let s:open = {'target': a:target, 'code': a:code, 'reopen': a:reopen, 'before': lines,
        \ 'first': anchor.first, 'after': s:spliced(lines, anchor, a:code),
        \ 'greedy': vimai#anchor#new(anchor.buffer, anchor.first, anchor.last, 1)}
  call s:show(s:open, anchor.buffer)
endfunction

function! vimai#proposal#accept() abort
  if empty(s:open)
    return vimai#message#error('there is no proposal')
  endif
  let [open, anchor] = [s:open, s:open.target.subject.anchor]
  if !bufloaded(anchor.buffer) || !getbufvar(anchor.buffer, '&modifiable')
    return vimai#message#error('the buffer is closed, or not modifiable')
  endif
  " Hunks that were taken may lie just outside the target, or anywhere that Vim's diff put them.
  let lines = getbufline(anchor.buffer, 1, '$')
  let spans = filter([open.greedy, anchor], 'vimai#anchor#update(v:val) || v:val.greedy')
  let versions = [[open.before, lines, open.after]] + map(copy(spans),
        \ {_, span -> [open.target.original, slice(lines, span.first - 1, span.last), open.code]})
  let index = get(vimai#client#call('untouched', {'versions': versions}), 'index', -2)
  if index < 0
    return index == -1 ? vimai#message#error(s:CHANGED) : 0
  endif
  let first = index ? spans[index - 1].first : open.first
  call s:write(anchor.buffer, lines, index ? s:spliced(lines, spans[index - 1], open.code) : open.after)
  call s:retarget(open.target, first, open.code)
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
  let subject = s:open.target.subject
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
  let [top, bottom, most] = [0, 0, min([len(a:old), len(a:new)])]
  while top < most && a:old[top] ==# a:new[top]
    let top += 1
  endwhile
  while top + bottom < most && a:old[-1 - bottom] ==# a:new[-1 - bottom]
    let bottom += 1
  endwhile
  let [new, kept] = [slice(a:new, top, len(a:new) - bottom), most - top - bottom]
  call setbufvar(a:buffer, '&undolevels', getbufvar(a:buffer, '&l:undolevels'))
  call setbufline(a:buffer, top + 1, slice(new, 0, kept))
  if len(a:new) > len(a:old)
    call appendbufline(a:buffer, top + kept, new[kept :])
  elseif len(a:new) < len(a:old)
    silent call deletebufline(a:buffer, top + kept + 1, len(a:old) - bottom)
  endif
endfunction

" A later answer about this code is about what now stands there.
function! s:retarget(target, first, code) abort
  let subject = a:target.subject
  call vimai#subject#release(subject)
  if empty(a:code)
    unlet a:target.subject
  else
    let subject.anchor = vimai#anchor#new(subject.anchor.buffer, a:first, a:first + len(a:code) - 1)
    let [a:target.original, subject.selected, subject.cursor] = [a:code, [], 0]
  endif
endfunction

function! s:show(open, code_buffer) abort
  let is_reading = has_key(b:, 'vimai')
  " Three columns would leave no room for any.
  call vimai#window#hide()
  let a:open.window = get(filter([bufwinid(a:code_buffer)] + win_findbuf(a:code_buffer), 'v:val > 0'), 0)
  let a:open.is_borrowed = !a:open.window
  if a:open.is_borrowed
    let a:open.window = vimai#scratch#split(win_getid(), 'botright', a:code_buffer)
  endif
  let a:open.buffer = vimai#scratch#buffer('[AI Proposal]', 'vimaiproposal',
        \ s:KEYS + [['dismiss', 'q', 'AIReject']], {'bufhidden': 'wipe', 'modifiable': 0})
  call vimai#scratch#fill(a:open.buffer, a:open.after)
  for option in ['&syntax', '&tabstop']
    call setbufvar(a:open.buffer, option, getbufvar(a:code_buffer, option ==# '&syntax' ? '&filetype' : option))
  endfor
  call win_execute(a:open.window, 'let [a:open.sizes, a:open.layout, a:open.was_diff] = [winrestcmd(), winlayout(), &diff]')
  let window = vimai#scratch#split(a:open.window, 'rightbelow vertical', a:open.buffer)
  let hint = join(vimai#keys#describe(s:KEYS, '%s %s'), ', ')
  call setwinvar(window, '&statusline', ' [AI Proposal]%=%<' .. substitute(hint, '%', '%%', 'g') .. ' ')
  call win_execute(window, ['diffthis', 'call cursor(a:open.first, 1)'])
  call win_execute(a:open.window, ['diffthis', 'let a:open.keys = vimai#keys#lend(s:KEYS)'])
  execute printf('autocmd vimai BufWipeout <buffer=%d> call timer_start(0, {-> s:abandoned()})', a:open.buffer)
  if is_reading && mode() ==# 'n'
    call win_gotoid(a:open.window)
  endif
  call vimai#message#show('Proposal: :AIAccept, :AIReject, or `do` for one hunk.')
endfunction

" The user has closed its window.
function! s:abandoned() abort
  if !empty(s:open) && !bufexists(s:open.buffer)
    call s:close()
  endif
endfunction

function! s:close() abort
  if empty(s:open)
    return
  endif
  let [open, s:open] = [s:open, {}]
  call vimai#anchor#release(open.greedy)
  call win_gotoid(bufnr() == open.buffer ? open.window : 0)
  execute bufexists(open.buffer) ? 'silent bwipeout! ' .. open.buffer : ''
  call vimai#keys#take_back(open.greedy.buffer, open.keys)
  call win_execute(open.window, [open.was_diff ? '' : 'diffoff',
        \ 'execute winlayout() ==# open.layout && winnr("$") > 1 ? open.sizes : ""'])
  if open.is_borrowed
    call win_execute(open.window, 'silent! hide')
  endif
  if open.reopen
    call vimai#window#open('')
  endif
endfunction
