" A diff beside one of the user's buffers, which leaves their windows as it found them.

" `keys` work in both buffers. `Closed` is called if the user closes the new window.
function! vimai#diff#open(buffer, lines, line, keys, Closed) abort
  let is_reading = has_key(b:, 'vimai')
  " Three columns would leave no room for any.
  call vimai#window#hide()
  let windows = filter([win_getid(), bufwinid(a:buffer)] + win_findbuf(a:buffer),
        \ 'v:val > 0 && winbufnr(v:val) == a:buffer')
  let view = {'code': a:buffer, 'is_open': 1, 'is_borrowed': empty(windows)}
  let view.window = view.is_borrowed
        \ ? vimai#scratch#split(win_getid(), 'botright', a:buffer) : windows[0]
  call win_execute(view.window, 'let view.before = s:state()')

  let view.buffer = vimai#scratch#buffer('[AI Proposal]', 'vimaiproposal',
        \ a:keys + [['dismiss', 'q', 'close']], {'bufhidden': 'wipe', 'modifiable': 0})
  call vimai#scratch#fill(view.buffer, a:lines)
  call setbufvar(view.buffer, '&syntax', getbufvar(a:buffer, '&filetype'))
  call setbufvar(view.buffer, '&tabstop', getbufvar(a:buffer, '&tabstop'))
  let window = vimai#scratch#split(view.window, 'rightbelow vertical', view.buffer)
  call win_execute(window, ['let &l:statusline = vimai#keys#statusline("[AI Proposal]", a:keys)',
        \ 'diffthis', 'call cursor(a:line, 1)'])
  call win_execute(view.window, ['diffthis', 'let view.keys = vimai#keys#lend(a:keys)'])
  let s:Wiped = {-> timer_start(0, {-> view.is_open ? a:Closed() : 0})}
  execute printf('autocmd vimai BufWipeout <buffer=%d> call s:Wiped()', view.buffer)
  if is_reading && mode() ==# 'n'
    call win_gotoid(view.window)
  endif
  return view
endfunction

function! vimai#diff#close(view) abort
  let a:view.is_open = 0
  if bufnr() == a:view.buffer
    call win_gotoid(a:view.window)
  endif
  call vimai#scratch#wipe(a:view.buffer)
  call vimai#keys#take_back(a:view.code, a:view.keys)
  if bufexists(a:view.code) && winbufnr(a:view.window) != a:view.code
    " A buffer that has left its window comes back with the options that it had there.
    execute printf('autocmd vimai BufWinEnter <buffer=%d> ++once call s:diff_off(%s)',
          \ a:view.code, string(a:view.before))
  endif
  call win_execute(a:view.window, ['call s:diff_off(a:view.before)',
        \ 'call vimai#scratch#restore_sizes(a:view.before)',
        \ a:view.is_borrowed ? 'silent! hide' : ''])
endfunction

function! s:state() abort
  return {'sizes': winrestcmd(), 'layout': winlayout(), 'diff': &diff, 'foldenable': &foldenable,
        \ 'any_diff': max(map(range(1, winnr('$')), 'getwinvar(v:val, "&diff")'))}
endfunction

function! s:diff_off(before) abort
  if &diff && !a:before.diff
    diffoff
    if &foldmethod ==# 'manual'
      " The diff's folds are left behind as manual ones, with folding off.
      normal! zE
      let &l:foldenable = a:before.foldenable
    endif
  endif
  if !a:before.any_diff
    " Hidden buffers, and windows that were split off meanwhile.
    diffoff!
  endif
endfunction
