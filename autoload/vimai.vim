" What each command does. A range is [first, last], or [] when none was given.

" The files on a question's way.
let s:ASKING = split('anchor compat#changes compat#float exchange message prompt queue '
      \ .. 'references size status subject turns window')

function! vimai#ask(range, fresh, mods, text) abort
  let question = {'fresh': a:fresh, 'mods': a:mods}
  if !empty(a:range)
    let question.subject = vimai#subject#lines(a:range)
  endif
  call s:send_or_write(question, a:text)
endfunction

function! vimai#ask_code(range, fresh, mods, text) abort
  call s:ask_about(s:subject(a:range, 0), {'fresh': a:fresh, 'mods': a:mods}, a:text)
endfunction

function! vimai#follow(mods, text) abort
  call vimai#queue#add({'lines': s:lines(a:text), 'follow': 1, 'mods': a:mods})
endfunction

function! vimai#edit(range, text) abort
  if !&modifiable
    return vimai#message#error('this buffer is not modifiable')
  endif
  call s:send_or_write({'subject': s:subject(a:range, 1), 'edit': 1}, a:text)
endfunction

function! vimai#add(range, argument) abort
  if !empty(a:range) && !empty(a:argument)
    call vimai#message#error(':AIAdd takes a range or an argument, not both')
  elseif a:argument[0] ==# '!'
    call vimai#references#add_output(trim(a:argument[1:]))
  elseif !empty(a:argument)
    call vimai#references#add_files(a:argument)
  else
    call vimai#references#add(s:subject(a:range, 0))
  endif
endfunction

" The global <Plug> maps. In Visual mode they take exactly what is selected.
function! vimai#key(action) abort
  let selection = vimai#subject#selection()
  let range = empty(selection) ? [] : [line("'<"), line("'>")]
  if a:action ==# 'prompt'
    call vimai#prompt#open(empty(selection) ? {} : {'subject': selection}, [])
  elseif a:action ==# 'edit'
    call vimai#subject#release(selection)
    call vimai#edit(range, '')
  elseif a:action ==# 'add'
    call vimai#references#add(empty(selection) ? vimai#subject#function(0) : selection)
  else
    call s:ask_about(empty(selection) ? vimai#subject#function(0) : selection, {}, '')
  endif
endfunction

function! vimai#close() abort
  call vimai#queue#discard()
  call vimai#followup#discard()
  call vimai#window#hide()
  call vimai#transcript#replace([])
endfunction

function! vimai#session() abort
  call vimai#client#request('session', {}, {})
endfunction

function! vimai#info() abort
  let buffer = vimai#report#open('[AI Info]', [])
  call vimai#client#request('info', {'references': vimai#references#facts(vimai#references#all())},
        \ {'done': {event -> vimai#report#fill(buffer, event.lines)}})
endfunction

function! vimai#complete(lead, line, position) abort
  let typed = matchstr(strpart(a:line, 0, a:position), '\v\CAI\a*!?\s+\zs.*')
  " Other words have no completions, and must not wait for a server.
  if typed !~# '\v^%([/@]|$)'
    return []
  endif
  return get(vimai#client#wait('complete', {'typed': typed}, 5), 'words', [])
endfunction

" For a status line: the model, and what it is doing or the tokens it used.
function! vimai#status() abort
  return exists('*vimai#status#text') ? vimai#status#text() : ''
endfunction

" Whether an answer, or anything else that was asked for, is still to come.
function! vimai#busy() abort
  return exists('*vimai#client#pending') && (vimai#client#pending() || vimai#queue#length())
endfunction

" Use the time that the user takes to type for everything slow.
function! vimai#warm(with_buffer) abort
  let facts = a:with_buffer ? {'buffer': vimai#subject#buffer()} : {}
  call vimai#client#request('warm', facts, {'background': 1, 'failed': {_ -> 0}})
  call vimai#transcript#buffer()
  " Reading a variable that is not there loads its file.
  for name in s:ASKING
    try
      eval g:vimai#{name}#nothing
    catch /\m:E121:/
    endtry
  endfor
endfunction

function! vimai#start() abort
  if get(g:, 'vimai_autostart')
    call vimai#warm(0)
  endif
  if get(g:, 'vimai_share')
    call vimai#share#set(1, 1)
  endif
endfunction

function! s:subject(range, optional) abort
  return empty(a:range) ? vimai#subject#function(a:optional) : vimai#subject#lines(a:range)
endfunction

function! s:lines(text) abort
  return split(a:text, "\n", 1)
endfunction

function! s:send_or_write(question, text) abort
  if empty(a:text)
    call vimai#prompt#open(a:question, [])
  else
    call vimai#queue#add(extend(a:question, {'lines': s:lines(a:text)}))
  endif
endfunction

function! s:ask_about(subject, question, text) abort
  let question = extend(a:question, {'subject': a:subject})
  if !empty(a:text) || !get(g:, 'vimai_edit_question')
    return vimai#queue#add(extend(question, {'lines': s:lines(a:text)}))
  endif
  call vimai#subject#then(a:subject, {-> vimai#client#request('draft',
        \ {'references': vimai#references#count()},
        \ {'done': {event -> vimai#prompt#open(question, s:lines(event.text))}})})
endfunction
