" Code in a buffer that a question is about, or that is attached to it.
"
" A subject has an anchor. While the server looks for its function it is `pending`, and if there
" is none it has `failed`. `selected` is the text of a selection that is less than whole lines,
" and `cursor` marks a place for new code.

let s:CONTEXT_LINES = 60

let s:sent = []

function! vimai#subject#lines(range) abort
  let [first, last] = map(copy(a:range), 'max([v:val, 1])')
  return {'anchor': vimai#anchor#new(bufnr(), first, last), 'language': &filetype,
        \ 'name': expand('%:p'), 'pending': 0, 'failed': 0, 'selected': [], 'cursor': 0,
        \ 'waiting': []}
endfunction

" What is selected, or {} outside Visual mode, which this ends.
function! vimai#subject#selection() abort
  let selection = vimai#snapshot#selection()
  if !get(selection, 'live')
    return {}
  endif
  execute "normal! \<Esc>"
  " Clears "-- VISUAL --".
  echo ''
  let subject = vimai#subject#lines([selection.first, selection.last])
  let subject.selected = selection.lines ==# subject.anchor.lines ? [] : selection.lines
  return subject
endfunction

" The function around the cursor. If it is `optional` and there is none, the cursor's line.
function! vimai#subject#function(optional) abort
  let subject = extend(vimai#subject#lines([line('.'), line('.')]), {'pending': 1})
  " A blank line between two methods is a place for new code.
  let or_class = !a:optional || getline('.') =~# '\m\S'
  let facts = {'buffer': vimai#subject#buffer(), 'number': bufnr(), 'optional': a:optional,
        \ 'at': [line('.'), col('.'), or_class]}
  let on = {'ended': function('s:located', [subject, getline(1, '$'), line('.')])}
  call vimai#client#request('locate', facts, on)
  return subject
endfunction

" The current buffer, or {} if it is the one that the server was last sent.
function! vimai#subject#buffer() abort
  let state = [vimai#client#gaps(), bufnr(), b:changedtick, &filetype]
  let [is_known, s:sent] = [state ==# s:sent, state]
  return is_known ? {} : {'lines': getline(1, '$'), 'language': &filetype}
endfunction

" Call `Then` once the subject is known, and `Otherwise` if it never will be.
function! vimai#subject#then(subject, Then, Otherwise = {-> 0}) abort
  if a:subject.pending
    call add(a:subject.waiting, [a:Then, a:Otherwise])
  else
    call call(a:subject.failed ? a:Otherwise : a:Then, [])
  endif
endfunction

" For the server. If its lines are gone, they are given as they were last seen.
function! vimai#subject#facts(subject) abort
  let anchor = a:subject.anchor
  call vimai#anchor#update(anchor)
  let facts = {'path': anchor.path ==# '' ? a:subject.name : anchor.path, 'first': anchor.first,
        \ 'language': a:subject.language, 'partial': !empty(a:subject.selected),
        \ 'lines': empty(a:subject.selected) ? anchor.lines : a:subject.selected}
  if a:subject.cursor && bufloaded(anchor.buffer)
    let facts.cursor = anchor.first
    let facts.first = max([1, anchor.first - s:CONTEXT_LINES])
    let facts.lines = getbufline(anchor.buffer, facts.first, anchor.first + s:CONTEXT_LINES)
  endif
  return facts
endfunction

function! vimai#subject#label(subject) abort
  let [name, anchor] = [fnamemodify(a:subject.name, ':~:.'), a:subject.anchor]
  return printf('%s:%d%s', empty(name) ? '[No Name]' : name, anchor.first,
        \ anchor.last > anchor.first ? '-' .. anchor.last : '')
endfunction

function! vimai#subject#release(subject) abort
  if has_key(a:subject, 'anchor')
    call vimai#anchor#release(a:subject.anchor)
  endif
endfunction

function! s:located(subject, lines, line, event) abort
  call extend(a:subject, {'pending': 0, 'failed': a:event.event !=# 'done'})
  if a:subject.failed
    call vimai#subject#release(a:subject)
  elseif empty(a:event.span)
    let a:subject.cursor = 1
  else
    call vimai#anchor#widen(a:subject.anchor, a:lines, a:line, a:event.span)
  endif
  for [Then, Otherwise] in remove(a:subject, 'waiting')
    call vimai#subject#then(a:subject, Then, Otherwise)
  endfor
endfunction
