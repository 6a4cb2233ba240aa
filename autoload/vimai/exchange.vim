" What one question and its events do to the screen.

function! vimai#exchange#new(question) abort
  " Only the server knows whether it is a command, or whether there is a function to ask about.
  let is_sure = a:question.lines[0] !~# '\m^\s*/' && !get(a:question.subject, 'pending')
  return {'lines': a:question.lines, 'subject': a:question.subject, 'mods': a:question.mods,
        \ 'Failed': get(a:question, 'Failed', 0), 'is_sure': is_sure,
        \ 'was_visible': get(a:question, 'was_visible', vimai#window#id() != 0), 'dropped': [],
        \ 'waited': vimai#queue#length() > 0,
        \ 'revealed': 0, 'shown': 0, 'begun': 0, 'streaming': 0, 'ended': 0, 'discarded': 0}
endfunction

function! vimai#exchange#handlers(exchange, Ended) abort
  let handlers = {'ended': a:Ended}
  for name in ['begin', 'part', 'say', 'redraw', 'failed', 'cancelled']
    let handlers[name] = function('s:handle', [name, a:exchange])
  endfor
  return handlers
endfunction

function! vimai#exchange#queued(exchange) abort
  if a:exchange.is_sure && !vimai#client#is_locked()
    call s:reveal(a:exchange)
  endif
  call vimai#status#update({})
endfunction

function! vimai#exchange#sent(exchange) abort
  let is_known = a:exchange.is_sure && a:exchange.lines !=# ['']
  if is_known && !a:exchange.ended && !vimai#client#is_locked()
    call s:show(a:exchange, a:exchange.lines)
  endif
endfunction

function! vimai#exchange#end(exchange, event) abort
  let [a:exchange.ended, ending] = [1, get(a:event, 'ending', a:event.event)]
  call vimai#status#update(extend({'phase': ''},
        \ filter(copy(a:event), 'v:key ==# "tokens" || v:key ==# "model"')))
  if ending =~# '\v^%(failed|cut)$' && a:exchange.Failed isnot 0
    call call(a:exchange.Failed, [])
  elseif !has_key(a:exchange, 'is_target')
    call vimai#subject#release(a:exchange.subject)
  endif
  if !a:exchange.begun
    return
  elseif !a:exchange.discarded
    call vimai#turns#end(ending)
    if has_key(a:event, 'code')
      call vimai#proposal#open(vimai#turns#target(-1), a:event.code, a:exchange.was_visible)
    elseif ending !~# '\v^%(failed|cancelled)$' && !vimai#window#id()
      call vimai#message#show('vimai: the answer is done; :AIToggle shows it.')
    endif
  endif
  call s:announce('VimaiAnswerEnd')
endfunction

function! s:handle(name, exchange, event) abort
  if !a:exchange.discarded
    call s:on_{a:name}(a:exchange, a:event)
  endif
endfunction

function! s:on_begin(exchange, event) abort
  let a:exchange.begun = 1
  call s:open_turn(a:exchange, split(a:event.question, "\n", 1), a:event.root)
  for label in a:exchange.dropped
    call vimai#transcript#add('note', 'dropped ' .. label .. ': its lines are gone')
  endfor
  call vimai#status#update({'model': a:event.model, 'tokens': 0})
  call s:announce('VimaiAnswerStart')
endfunction

function! s:on_part(exchange, event) abort
  call vimai#transcript#add(a:event.kind, a:event.text)
  if !a:exchange.streaming && (a:event.kind ==# 'text' || a:event.kind ==# 'reasoning')
    let a:exchange.streaming = 1
    call vimai#status#update({'phase': 'streaming'})
  endif
endfunction

function! s:on_redraw(exchange, event) abort
  call vimai#transcript#replace(a:event.parts)
  let a:exchange.shown = a:exchange.begun
  call vimai#status#update({'tokens': 0})
endfunction

function! s:on_say(exchange, event) abort
  if vimai#message#fits(a:event.text)
    return vimai#message#show(a:event.text)
  endif
  call s:show(a:exchange, a:exchange.lines)
  call s:reveal(a:exchange)
  call vimai#transcript#add('report', a:event.text)
endfunction

function! s:on_failed(exchange, event) abort
  let is_slip = a:exchange.lines[0] =~# '\m^\s*/' && !a:exchange.shown
  if !is_slip || !vimai#message#fits('vimai: ' .. a:event.message)
    if !a:exchange.begun
      call s:open_turn(a:exchange, a:exchange.lines, '')
    endif
    call vimai#transcript#add('error', a:event.message)
  endif
  call vimai#message#error(a:event.message)
endfunction

function! s:on_cancelled(exchange, event) abort
  if a:exchange.shown
    call vimai#transcript#add('error', 'cancelled')
  endif
endfunction

function! s:open_turn(exchange, lines, root) abort
  call s:show(a:exchange, a:lines)
  call s:reveal(a:exchange)
  call vimai#turns#describe(a:root, a:exchange.subject)
  let a:exchange.is_target = 1
endfunction

function! s:show(exchange, lines) abort
  if !a:exchange.shown
    let a:exchange.shown = 1
    call vimai#transcript#question(a:lines, !a:exchange.waited)
    call vimai#status#update({'phase': 'waiting'})
  endif
endfunction

" Only once, so that a window that the user then hides stays hidden.
function! s:reveal(exchange) abort
  if !a:exchange.revealed
    let a:exchange.revealed = 1
    call vimai#window#open(a:exchange.mods)
  endif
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
