" A window at the bottom that lists something, and that `q` closes.

let s:KEYS = [['dismiss', 'q', 'call vimai#report#close()', 'close']]

let s:buffer = -1
let s:origin = 0

" Returns its buffer. `keys` are rows for keys.vim.
function! vimai#report#open(name, keys) abort
  call vimai#scratch#wipe(s:buffer)
  let s:origin = win_getid()
  let s:buffer = vimai#scratch#buffer(a:name, 'vimaireport', a:keys + s:KEYS,
        \ {'bufhidden': 'wipe', 'modifiable': 0})
  call vimai#scratch#fill(s:buffer, ['...'])
  call win_gotoid(vimai#scratch#split(win_getid(), 'botright', s:buffer))
  call vimai#scratch#dress(win_getid(), vimai#keys#statusline(a:name, a:keys + s:KEYS))
  resize 3
  return s:buffer
endfunction

function! vimai#report#close() abort
  call vimai#scratch#close(win_getid())
  call win_gotoid(s:origin)
endfunction

function! vimai#report#fill(buffer, lines) abort
  if bufexists(a:buffer)
    call vimai#scratch#fill(a:buffer, a:lines)
    let rows = reduce(a:lines[: &lines], {sum, line -> sum + 1 + strwidth(line) / &columns}, 0)
    call win_execute(bufwinid(a:buffer), 'resize ' .. min([rows, &lines * 3 / 4]))
  endif
endfunction
