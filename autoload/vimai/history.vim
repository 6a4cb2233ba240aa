" The list of saved conversations. Its first line is a heading.

let s:KEYS = [
      \ ['resume', '<CR>', 'call vimai#history#resume()', 'resume'],
      \ ['delete', 'dd', 'call vimai#history#delete()', 'delete']]

function! vimai#history#open(words) abort
  call s:load(vimai#report#open('[AI History]', s:KEYS), a:words)
  setlocal nowrap cursorline
endfunction

function! vimai#history#resume() abort
  let path = s:path()
  if !empty(path)
    call vimai#report#close()
    call vimai#client#request('resume', {'path': path}, {'done': {_ -> vimai#window#open('')}})
  endif
endfunction

function! vimai#history#delete() abort
  let path = s:path()
  if !empty(path) && vimai#message#confirm('Delete this conversation?')
    let Reload = function('s:load', [bufnr(), b:vimai_words])
    call vimai#client#request('delete', {'path': path}, {'done': {_ -> Reload()}})
  endif
endfunction

function! s:path() abort
  if vimai#queue#length()
    call vimai#message#error('an answer is on its way: wait for it, or :AICancel')
    return ''
  endif
  return line('.') > 1 ? b:vimai_paths[line('.') - 2] : ''
endfunction

function! s:load(buffer, words) abort
  call setbufvar(a:buffer, 'vimai_words', a:words)
  call vimai#client#request('history', {'words': a:words},
        \ {'done': function('s:loaded', [a:buffer])})
endfunction

function! s:loaded(buffer, event) abort
  if bufexists(a:buffer)
    call setbufvar(a:buffer, 'vimai_paths', a:event.paths)
    call vimai#report#fill(a:buffer, a:event.lines)
    call win_execute(bufwinid(a:buffer), 'call cursor(max([2, line(".")]), 1)')
  endif
endfunction
