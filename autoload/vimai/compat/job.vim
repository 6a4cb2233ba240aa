" A job that speaks JSON, one object a line.

" Under LANG=C, Vim takes the UTF-8 of files and keys for Latin-1. Its bytes must pass unchanged.
function! s:is_mislabelled() abort
  return &encoding ==# 'latin1' && v:ctype =~# '\v^%(C|POSIX)=$'
endfunction

" `Line` gets each line of output, and `Exit` the last line of errors. Returns {} on failure.
function! vimai#compat#job#start(command, cwd, Line, Exit) abort
  let job = {'Line': a:Line, 'Exit': a:Exit, 'error': '', 'pieces': [], 'ends': 0}
  if has('nvim')
    let job.id = jobstart(a:command, {'cwd': a:cwd,
          \ 'on_stdout': {_, data -> s:pieces(job, data)},
          \ 'stderr_buffered': 1,
          \ 'on_stderr': {_, data -> map(data, {_, line -> s:error(job, line)})},
          \ 'on_exit': {-> job.Exit(job.error)}})
    return job.id > 0 ? job : {}
  endif
  " Without noblock, a large write deadlocks with a job that is writing too.
  let job.id = job_start(a:command, {'cwd': a:cwd, 'noblock': 1, 'in_mode': 'raw',
        \ 'out_cb': {_, line -> job.Line(line)},
        \ 'err_cb': {_, line -> s:error(job, line)},
        \ 'close_cb': {_ -> job.Exit(job.error)}})
  return job_status(job.id) ==# 'fail' ? {} : job
endfunction

function! vimai#compat#job#encode(message) abort
  if has('nvim')
    " Neovim's json_encode() refuses bytes that are not UTF-8. The server replaces them.
    return v:lua.vim.json.encode(a:message)
  endif
  let line = json_encode(a:message)
  return s:is_mislabelled() ? iconv(line, 'utf-8', 'latin1') : line
endfunction

function! vimai#compat#job#decode(line) abort
  return json_decode(s:is_mislabelled() ? iconv(a:line, 'latin1', 'utf-8') : a:line)
endfunction

" A job that has died is reported by its `Exit`.
function! vimai#compat#job#send(job, line) abort
  if has('nvim')
    silent! call chansend(a:job.id, a:line .. "\n")
  else
    silent! call ch_sendraw(a:job.id, a:line .. "\n")
  endif
endfunction

" Neovim cuts output anywhere, even inside a character.
function! s:pieces(job, data) abort
  call add(a:job.pieces, a:data[0])
  if len(a:data) > 1
    let lines = [join(a:job.pieces, '')] + a:data[1 : -2]
    let a:job.pieces = [a:data[-1]]
    for line in lines
      call a:job.Line(line)
    endfor
  endif
endfunction

function! s:error(job, line) abort
  let a:job.error = empty(a:line) ? a:job.error : a:line
endfunction
