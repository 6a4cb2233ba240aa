" The buffer for a prompt of many lines.

let s:KEYS = [
      \ ['send', '<Leader>s', 'call vimai#prompt#send()', 'send'],
      \ ['finish', 'ZZ', 'call vimai#prompt#send()', ''],
      \ ['older', '<C-p>', 'call vimai#prompt#recall(-1)', 'recall'],
      \ ['newer', '<C-n>', 'call vimai#prompt#recall(1)', '']]
" These write only a buffer that is modified.
let s:WRITES = '\v^\s*%(x%[it]|exi%[t]|up%[date])!=\s*$'
let s:HEIGHT = 8
let s:MAX_HISTORY = 100

let s:buffer = -1
let s:origin = 0
" What goes with the text: its subject, and its flags.
let s:question = {}
" The questions that got no answer, to be offered again.
let s:failed = []
let s:history = []
" How far back in the history the buffer is, and what it held before.
let s:recalled = 0
let s:draft = []

" `lines` is a draft, which yields to any text of the user's own.
function! vimai#prompt#open(question, lines) abort
  if vimai#client#is_locked()
    return vimai#message#error('the prompt buffer cannot open from here')
  elseif !bufloaded(s:buffer)
    call s:create()
  endif
  let [question, is_empty] = [a:question, s:is_blank(getbufline(s:buffer, 1, '$'))]
  let is_plain = empty(get(question, 'subject', {})) && !get(question, 'fresh')
  if is_empty && empty(a:lines) && !empty(s:failed)
    let failed = remove(s:failed, -1)
    call vimai#scratch#fill(s:buffer, failed.lines)
    let question = is_plain ? failed : question
  elseif is_empty
    call vimai#scratch#fill(s:buffer, a:lines)
  elseif is_plain
    let question = s:question
  endif
  if get(s:question, 'subject', {}) isnot get(question, 'subject', {})
    call vimai#subject#release(get(s:question, 'subject', {}))
  endif
  let s:question = question
  if vimai#window#id() && vimai#compat#float#is(vimai#window#id())
    " It would cover the prompt.
    call vimai#window#hide()
  endif
  if bufwinid(s:buffer) < 0
    let window = vimai#scratch#split(win_getid(), 'botright', s:buffer)
    call vimai#scratch#dress(window,
          \ vimai#keys#statusline('[AI Prompt] %{vimai#prompt#about()}', s:KEYS))
    call win_execute(window, 'setlocal winfixheight | resize ' .. s:HEIGHT)
  endif
  let s:origin = bufnr() == s:buffer ? s:origin : win_getid()
  call win_gotoid(bufwinid(s:buffer))
  setlocal nomodified
  if get(get(question, 'subject', {}), 'pending')
    call vimai#subject#then(question.subject, {-> execute('redrawstatus')})
  endif
  call vimai#warm(0)
endfunction

function! vimai#prompt#send() abort
  call s:dispatch(s:take())
endfunction

function! vimai#prompt#remember(lines) abort
  if !s:is_blank(a:lines)
    call add(filter(s:history, 'v:val !=# a:lines'), a:lines)
    let s:history = s:history[max([0, len(s:history) - s:MAX_HISTORY]) :]
  endif
endfunction

function! vimai#prompt#recall(direction) abort
  let s:draft = s:recalled ? s:draft : getline(1, '$')
  let s:recalled = max([-len(s:history), min([0, s:recalled + a:direction * v:count1])])
  call vimai#scratch#fill(s:buffer, s:recalled ? s:history[s:recalled] : s:draft)
endfunction

function! vimai#prompt#about() abort
  let subject = get(s:question, 'subject', {})
  return join(filter([
        \ get(s:question, 'edit') ? 'edit' : '',
        \ empty(subject) ? '' : vimai#subject#label(subject),
        \ vimai#references#summary(),
        \ get(s:question, 'fresh') ? 'fresh' : ''], '!empty(v:val)'), ' | ')
endfunction

function! s:create() abort
  let s:buffer = vimai#scratch#buffer('[AI Prompt]', 'vimaiprompt', s:KEYS, {'buftype': 'acwrite'})
  let s:recalled = 0
  augroup vimai_prompt
    autocmd!
    execute printf('autocmd BufWriteCmd <buffer=%d> call s:written()', s:buffer)
    " Never modified, so that :wall does not send it and :quit does not complain.
    execute printf('autocmd TextChanged,TextChangedI,BufLeave,QuitPre,CmdlineEnter <buffer=%d> %s',
          \ s:buffer, 'setlocal nomodified')
    execute printf('autocmd CmdlineLeave <buffer=%d> let &l:modified = getcmdline() =~# s:WRITES',
          \ s:buffer)
  augroup END
endfunction

function! s:is_blank(lines) abort
  return match(a:lines, '\m\S') < 0
endfunction

" The buffer cannot be wiped while it is being written, and `:wq` has yet to close its window.
function! s:written() abort
  if fnamemodify(expand('<afile>'), ':t') !=# '[AI Prompt]'
    " To another file, it is an ordinary write.
    setlocal buftype=nofile
    try
      execute 'noautocmd write' .. (v:cmdbang ? '!' : '') fnameescape(expand('<afile>'))
    catch
      call vimai#message#error(matchstr(v:exception, '\m:\zs.*'))
    endtry
    setlocal buftype=acwrite
    return
  endif
  let question = s:take()
  call timer_start(0, {-> s:dispatch(question)})
endfunction

function! s:take() abort
  let lines = getbufline(s:buffer, 1, '$')
  if s:is_blank(lines) && (empty(get(s:question, 'subject', {})) || get(s:question, 'edit'))
    call vimai#message#error('nothing to send: write a question first')
    return {}
  endif
  let question = extend(copy(s:question), {'lines': s:is_blank(lines) ? [''] : lines})
  let s:question = {}
  call vimai#scratch#fill(s:buffer, [])
  call setbufvar(s:buffer, '&modified', 0)
  return question
endfunction

function! s:dispatch(question) abort
  if !empty(a:question)
    let was_here = bufnr() == s:buffer
    call vimai#scratch#wipe(s:buffer)
    call win_gotoid(was_here ? s:origin : 0)
    call vimai#queue#add(extend({'Failed': {-> add(s:failed, a:question)}}, a:question))
  endif
endfunction
