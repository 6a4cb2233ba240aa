" The kept server, and the requests in flight. docs/architecture.md has the protocol.

let s:VERSION = 1
let s:MAX_BYTES = 32 * 1024 * 1024
let s:WAIT_SECONDS = 5
let s:RETRY_MS = 30
let s:LAST = {'done': 1, 'failed': 1, 'cancelled': 1}

let s:job = {}
let s:gaps = 0
let s:is_ready = 0
let s:last_id = 0
" For each request, a function for each event that it cares about.
let s:requests = {}
" What a new server needs to go on where the last one stopped.
let s:state = {}
let s:inbox = []
let s:is_delivering = 0
let s:timer = -1

function! vimai#client#start() abort
  let command = empty(s:job) ? vimai#python#command() : []
  if !empty(command)
    " In its own folder, so that no code is ever imported from the user's.
    let s:job = vimai#compat#job#start(command + ['serve'], vimai#python#root(),
          \ function('s:receive'), function('s:exited'))
    call s:send({'type': 'hello', 'version': s:VERSION, 'pid': getpid(),
          \ 'editor': vimai#compat#editor#name(), 'state': s:state})
  endif
endfunction

" A number that changes whenever the server may lack something that was sent before.
function! vimai#client#gaps() abort
  return s:gaps
endfunction

" Returns the request's id. With no `failed` or `say` in `on`, those become messages.
function! vimai#client#request(type, fields, on) abort
  let s:last_id += 1
  let id = s:last_id
  let s:requests[id] = a:on
  call vimai#client#start()
  if empty(s:job)
    call s:fail([id], 'the Python side is missing: ' .. vimai#python#advice())
  elseif !s:send(extend(extend(vimai#facts#place(), vimai#facts#settings()),
        \ extend({'id': id, 'type': a:type}, a:fields)))
    call s:fail([id], 'the text is over the limit of 32 MiB for a request: select less')
  endif
  return id
endfunction

" For the few things that cannot go on without an answer. Returns the last event.
function! vimai#client#wait(type, fields, seconds) abort
  let last = {}
  let Keep = {event -> extend(last, event)}
  let id = vimai#client#request(a:type, a:fields, {'waiting': 1, 'done': Keep, 'failed': Keep})
  let start = reltime()
  try
    while empty(last) && reltimefloat(reltime(start)) < a:seconds
      sleep 1m
    endwhile
  finally
    call vimai#client#cancel(id)
  endtry
  return empty(last) ? {'event': 'failed', 'message': 'no reply from the server'} : last
endfunction

" Returns the `done` event, or shows why there is none and returns {}.
function! vimai#client#call(type, fields) abort
  let last = vimai#client#wait(a:type, a:fields, s:WAIT_SECONDS)
  if last.event ==# 'done'
    return last
  endif
  call vimai#message#error(last.message)
  return {}
endfunction

function! vimai#client#cancel(id) abort
  if has_key(s:requests, a:id)
    call s:send({'type': 'cancel', 'request': a:id})
  endif
endfunction

function! vimai#client#pending() abort
  return len(filter(values(s:requests), '!has_key(v:val, "background")'))
endfunction

" Whether a request would be read at once.
function! vimai#client#is_ready() abort
  return s:is_ready
endfunction

" Whether windows and text are out of reach: in `q:`, or inside an expression map or a completion.
function! vimai#client#is_locked() abort
  try
    execute 'tabnext' tabpagenr()
  catch /\m:E\%(11\|48\|523\|565\|788\|994\):/
    return 1
  endtry
  return 0
endfunction

function! s:send(message) abort
  let line = vimai#compat#job#encode(a:message)
  if empty(s:job) || strlen(line) >= s:MAX_BYTES - 1
    let s:gaps += 1
    return 0
  endif
  call vimai#compat#job#send(s:job, line)
  return 1
endfunction

function! s:receive(line) abort
  " A wrapper around Python may print a greeting.
  if a:line[0] ==# '{'
    let event = vimai#compat#job#decode(a:line)
    let s:is_ready = 1
    let s:state = get(event, 'state', s:state)
    if event.event ==# 'query'
      call s:answer(event)
    elseif get(event, 'id', -1) is# 0
      call s:fail(keys(s:requests), event.message)
    else
      call s:post(event)
    endif
  endif
endfunction

function! s:answer(query, ...) abort
  " Only a dialog has to wait: it would take the keys that are being typed.
  if a:query.name ==# 'confirm' && (mode(1) !=# 'n' || vimai#client#is_locked())
    return timer_start(s:RETRY_MS, function('s:answer', [a:query]))
  endif
  call s:send(extend({'type': 'reply', 'query': a:query.query}, vimai#facts#query(a:query)))
endfunction

function! s:exited(error) abort
  let [s:job, s:is_ready, s:gaps] = [{}, 0, s:gaps + 1]
  if v:exiting isnot# v:null
    return
  elseif a:error =~# '\vModuleNotFoundError|ImportError|No such file|executing job failed'
    let message = printf('the Python side cannot start (%s): %s', a:error, vimai#python#advice())
  else
    let message = printf('the server stopped%s: ask again',
          \ empty(a:error) ? '' : ' (' .. a:error .. ')')
  endif
  call s:fail(keys(s:requests), message)
endfunction

function! s:fail(ids, message) abort
  for id in sort(a:ids, 'N')
    call s:post({'id': id, 'event': 'failed', 'message': a:message})
  endfor
endfunction

function! s:post(event) abort
  if has_key(get(s:requests, get(a:event, 'id'), {}), 'waiting')
    return s:deliver(a:event)
  endif
  call add(s:inbox, a:event)
  call s:drain()
endfunction

" Events are handled in order, one at a time, and only when the editor can be changed.
function! s:drain(...) abort
  if s:is_delivering
    return
  endif
  call timer_stop(s:timer)
  let s:is_delivering = 1
  try
    while !empty(s:inbox) && !vimai#client#is_locked()
      call s:deliver(remove(s:inbox, 0))
    endwhile
  finally
    let s:is_delivering = 0
    let s:timer = empty(s:inbox) ? -1 : timer_start(s:RETRY_MS, function('s:drain'))
  endtry
endfunction

function! s:deliver(event) abort
  let name = a:event.event
  if !has_key(s:requests, a:event.id)
    return
  endif
  let on = has_key(s:LAST, name) ? remove(s:requests, a:event.id) : s:requests[a:event.id]
  if has_key(on, name)
    call call(on[name], [a:event])
  elseif name ==# 'failed'
    call vimai#message#error(a:event.message)
  elseif name ==# 'say'
    call vimai#message#show(a:event.text)
  elseif name ==# 'redraw'
    call vimai#transcript#replace(a:event.parts)
  endif
  if has_key(s:LAST, name) && has_key(on, 'ended')
    call call(on.ended, [a:event])
  endif
endfunction
