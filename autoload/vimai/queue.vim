" Questions, each waiting its turn.
"
" A question has `lines`, and may have a `subject`, `mods`, the flags `fresh`, `follow` and `edit`,
" and `Failed` to call if no answer comes.

let s:questions = []

function! vimai#queue#length() abort
  return len(s:questions)
endfunction

function! vimai#queue#add(question) abort
  let question = extend({'subject': {}, 'mods': '', 'fresh': 0, 'follow': 0, 'edit': 0, 'id': 0,
        \ 'references': vimai#references#all(), 'place': vimai#facts#place()}, a:question)
  let question.exchange = vimai#exchange#new(question)
  if !empty(s:questions) || !vimai#client#is_ready()
    " By the time that the server can ask, the user may have moved on.
    let question.place.snapshot = vimai#snapshot#take(0)
  endif
  call add(s:questions, question)
  if get(question.subject, 'pending')
    let Advance = function('vimai#queue#advance')
    call vimai#subject#then(question.subject, Advance, Advance)
  endif
  call vimai#queue#advance()
  call vimai#prompt#remember(question.lines)
  call vimai#exchange#queued(question.exchange)
endfunction

" Send the first question, once all that goes with it is known.
function! vimai#queue#advance() abort
  let question = get(s:questions, 0, {'id': 1})
  if question.id || max(map([question.subject] + question.references, 'get(v:val, "pending")'))
    return
  elseif get(question.subject, 'failed')
    return s:drop(question)
  endif
  let question.id = -1
  let question.exchange.dropped = vimai#references#prune(question.references)
  let fields = extend({'lines': question.lines, 'fresh': question.fresh, 'edit': question.edit,
        \ 'follow': question.follow, 'references': vimai#references#facts(question.references),
        \ 'subject': empty(question.subject) ? {} : vimai#subject#facts(question.subject)},
        \ question.place)
  " Sent before anything is drawn, so that the server works meanwhile.
  let question.id = vimai#client#request('ask', fields,
        \ vimai#exchange#handlers(question.exchange, function('s:ended', [question])))
  call vimai#exchange#sent(question.exchange)
endfunction

function! vimai#queue#cancel() abort
  if empty(s:questions)
    call vimai#message#show('Nothing to cancel.')
  elseif s:questions[0].id
    call vimai#client#cancel(s:questions[0].id)
  else
    call s:drop(s:questions[0])
  endif
endfunction

" Cancel all, and show nothing more of them.
function! vimai#queue#discard() abort
  for question in reverse(copy(s:questions))
    let question.exchange.discarded = 1
    if question.id
      call vimai#client#cancel(question.id)
    else
      call s:drop(question)
    endif
  endfor
endfunction

function! s:drop(question) abort
  call vimai#subject#release(a:question.subject)
  call filter(s:questions, 'v:val isnot a:question')
  call vimai#status#update({})
  call vimai#queue#advance()
endfunction

function! s:ended(question, event) abort
  call filter(s:questions, 'v:val isnot a:question')
  try
    call vimai#exchange#end(a:question.exchange, a:event)
  finally
    call vimai#queue#advance()
  endtry
endfunction
