" What is known about each turn in the transcript, which its text cannot tell or fake.
"
" A turn has its first `line`, its `answer` in pieces, how it ended, the project's `root`, and
" perhaps a `target`: the subject, with the `original` lines that the model saw.

" Only so many subjects go on following edits.
let s:MAX_TARGETS = 10

let s:turns = []
let s:targets = []

function! vimai#turns#clear() abort
  let s:turns = []
endfunction

function! vimai#turns#add(line) abort
  call add(s:turns, {'line': a:line, 'answer': [], 'ending': '', 'root': '', 'target': {}})
endfunction

function! vimai#turns#all() abort
  return s:turns
endfunction

" The index of the turn that holds a line, or -1.
function! vimai#turns#at(line) abort
  let index = len(s:turns) - 1
  while index >= 0 && s:turns[index].line > a:line
    let index -= 1
  endwhile
  return index
endfunction

function! vimai#turns#describe(root, subject) abort
  if empty(s:turns)
    return
  endif
  let s:turns[-1].root = a:root
  if empty(a:subject)
    " A follow-up, or the same question again, is still about the code that was last asked about.
    let s:turns[-1].target = get(s:targets, -1, {})
    return
  endif
  if a:subject isnot get(get(s:targets, -1, {}), 'subject')
    call add(filter(s:targets, 'get(v:val, "subject") isnot a:subject'), {'subject': a:subject})
  endif
  let s:turns[-1].target = extend(s:targets[-1], {'original': a:subject.anchor.lines})
  if len(s:targets) > s:MAX_TARGETS
    let oldest = remove(s:targets, 0)
    call vimai#subject#release(get(oldest, 'subject', {}))
    call filter(oldest, 0)
  endif
endfunction

function! vimai#turns#end(ending) abort
  if !empty(s:turns)
    let s:turns[-1].ending = a:ending
  endif
endfunction

function! vimai#turns#target(index) abort
  let target = get(s:turns, a:index, {'target': {}}).target
  return has_key(target, 'subject') ? target : {}
endfunction
