" Questions, each waiting its turn, and what their events do to the screen.
"
" A question has `lines`, and may have a `subject`, `mods`, the flags `fresh`, `follow` and `edit`,
" and `Failed` to call if no answer comes.

let s:questions = []

function! vimai#queue#length() abort
  return len(s:questions)
endfunction

function! vimai#queue#add(question) abort
  let question = extend(copy(a:question), {'subject': {}, 'mods': '', 'id': 0, 'begun': 0,
        \ 'shown': 0, 'revealed': 0, 'discarded': 0, 'references': vimai#references#all(),
        \ 'place': vimai#facts#place(), 'was_visible': vimai#window#id() != 0}, 'keep')
  " Only the server knows whether it is a command, or whether there is a function to ask about.
  let question.is_sure = question.lines[0] !~# '\m^\s*/' && !get(question.subject, 'pending')
  if !empty(s:questions) || !vimai#client#is_ready()
    " By the time that the server can ask, the user may have moved on.
    let question.place.snapshot = vimai#snapshot#take(0)
  endif
  call vimai#prompt#remember(question.lines)
  call add(s:questions, question)
  if get(question.subject, 'pending')
    call vimai#subject#then(question.subject, function('vimai#queue#advance'), function('vimai#queue#advance'))
  endif
  call vimai#queue#advance()
  if question.is_sure && !vimai#client#is_locked()
    call s:reveal(question)
  endif
  call vimai#status#update({})
endfunction

function! vimai#queue#advance() abort
  let question = get(s:questions, 0, {'id': 1})
  if question.id || get(question.subject, 'pending') || !empty(filter(copy(question.references), 'v:val.pending'))
    return
  elseif get(question.subject, 'failed')
    call remove(s:questions, 0)
    call vimai#status#update({})
    return vimai#queue#advance()
  endif
  let question.id = -1
  let question.dropped = vimai#references#prune(question.references)
  let fields = extend({'references': vimai#references#facts(question.references)}, question.place)
  call extend(fields, filter(copy(question), 'v:key =~# ''\v^%(lines|fresh|follow|edit)$'''))
  if !empty(question.subject)
    let fields.subject = vimai#subject#facts(question.subject)
  endif
  let on = {}
  for name in ['begin', 'part', 'say', 'redraw', 'failed', 'cancelled', 'ended']
    let on[name] = function('s:handle', [name, question])
  endfor
  " The server is at work while the editor draws.
  let question.id = vimai#client#request('ask', fields, on)
  if question.is_sure && question.lines !=# [''] && !has_key(question, 'ending')
    call s:show(question, question.lines)
  endif
endfunction

function! vimai#queue#cancel() abort
  if empty(s:questions)
    call vimai#message#show('Nothing to cancel.')
  elseif s:questions[0].id
    call vimai#client#cancel(s:questions[0].id)
  else
    call vimai#subject#release(remove(s:questions, 0).subject)
    call vimai#status#update({})
    call vimai#queue#advance()
  endif
endfunction

" Cancel all, and show nothing more of them.
function! vimai#queue#discard() abort
  for question in s:questions
    let question.discarded = 1
    call vimai#client#cancel(question.id)
    call vimai#subject#release(question.subject)
  endfor
  call filter(s:questions, 'v:val.id')
endfunction

function! s:handle(name, question, event) abort
  if !a:question.discarded || a:name ==# 'ended'
    call s:on_{a:name}(a:question, a:event)
  endif
endfunction

function! s:reveal(question) abort
  if !a:question.revealed
    let a:question.revealed = 1
    call vimai#window#open(a:question.mods)
  endif
endfunction

function! s:show(question, lines) abort
  if !a:question.shown
    let a:question.shown = 1
    call vimai#transcript#question(a:lines)
    call vimai#status#update({'phase': 'waiting'})
  endif
endfunction

function! s:on_redraw(question, event) abort
  call vimai#transcript#replace(a:event.parts)
  let a:question.shown = 0
  if empty(a:event.parts)
    call vimai#status#update({'tokens': 0})
  endif
endfunction

function! s:on_begin(question, event) abort
  let a:question.begun = 1
  call s:show(a:question, split(a:event.question, "\n", 1))
  call s:reveal(a:question)
  call vimai#turns#describe(a:event.root, a:question.subject)
  for label in a:question.dropped
    call vimai#transcript#add('note', 'dropped ' .. label .. ': its lines are gone')
  endfor
  call vimai#status#update({'model': a:event.model})
  call s:announce('VimaiAnswerStart')
endfunction

function! s:on_part(question, event) abort
  call vimai#transcript#add(a:event.kind, a:event.text)
  if !has_key(a:question, 'streaming') && a:event.kind =~# '\v^%(text|reasoning)$'
    let a:question.streaming = 1
    call vimai#status#update({'phase': 'streaming'})
  endif
endfunction

function! s:on_say(question, event) abort
  if vimai#message#fits(a:event.text)
    return vimai#message#show(a:event.text)
  endif
  call s:show(a:question, a:question.lines)
  call s:reveal(a:question)
  call vimai#transcript#add('report', a:event.text)
endfunction

function! s:on_failed(question, event) abort
  let a:question.ending = 'failed'
  if a:question.shown || a:question.is_sure || !vimai#message#fits('vimai: ' .. a:event.message)
    call s:show(a:question, a:question.lines)
    call s:reveal(a:question)
    call vimai#transcript#add('error', a:event.message)
  endif
  call vimai#message#error(a:event.message)
endfunction

function! s:on_cancelled(question, event) abort
  if a:question.shown
    call vimai#transcript#add('error', 'cancelled')
  endif
endfunction

function! s:on_ended(question, event) abort
  let ending = get(a:event, 'ending', a:event.event)
  let a:question.ending = ending
  call filter(s:questions, 'v:val isnot a:question')
  call vimai#status#update(extend({'phase': ''}, has_key(a:event, 'tokens') ? {'tokens': a:event.tokens} : {}))
  if ending =~# '\v^%(failed|cut)$' && has_key(a:question, 'Failed')
    call call(a:question.Failed, [])
  elseif !a:question.begun
    call vimai#subject#release(a:question.subject)
  endif
  if a:question.begun && !a:question.discarded
    call vimai#turns#end(ending)
    if has_key(a:event, 'code')
      call vimai#proposal#open(vimai#turns#target(-1), a:event.code, a:question.was_visible)
    elseif ending !~# '\v^%(failed|cancelled)$' && !vimai#window#id()
      call vimai#message#show('vimai: the answer is done; :AIToggle shows it.')
    endif
  endif
  if a:question.begun
    call s:announce('VimaiAnswerEnd')
  endif
  call vimai#queue#advance()
endfunction

function! s:announce(name) abort
  if exists('#User#' .. a:name)
    try
      execute 'doautocmd <nomodeline> User' a:name
    catch
      call vimai#message#error(a:name .. ': ' .. v:exception)
    endtry
  endif
endfunction
