" What the user sees, as plain data. Nothing here changes the editor's state.
"
" A Neovim without the plugin sources this file alone, so it calls nothing else of vimai's,
" and keeps to what Neovim 0.7 has.

" Lines on each side of the cursor, lines of a selection, entries of a list, characters of a line.
let s:COMPACT = {'around': 10, 'selected': 120, 'entries': 15, 'width': 240}
let s:FULL = {'around': 50, 'selected': 500, 'entries': 100, 'width': 500}

let s:KINDS = {
      \ 'v': 'character', 'V': 'line', "\<C-v>": 'block',
      \ 's': 'character', 'S': 'line', "\<C-s>": 'block'}
let s:MAXCOL = 0x7fffffff
let s:MAX_LOCATIONS = 1000
let s:MAX_BLOCK_COLUMN = 5000
let s:KEY_LINES = 200
let s:SEARCH_MS = 500

" The id of the code window that the user last used, or 0.
function! vimai#snapshot#window() abort
  if s:shows_code(win_getid())
    return win_getid()
  endif
  " Without the plugin's stamps, the editor remembers only one previous window and tab.
  let recent = [win_getid(winnr('#'))] + gettabinfo(tabpagenr())[0].windows
  for tab in filter([tabpagenr('#')], 'v:val') + range(1, tabpagenr('$'))
    let recent += [win_getid(tabpagewinnr(tab), tab), win_getid(tabpagewinnr(tab, '#'), tab)]
    let recent += gettabinfo(tab)[0].windows
  endfor
  let [best, latest] = [0, -1]
  for window in filter(recent, 's:shows_code(v:val)')
    let left = gettabwinvar(win_id2tabwin(window)[0], window, 'vimai_left', 0)
    if left > latest
      let [best, latest] = [window, left]
    endif
  endfor
  return best
endfunction

" The current window's live selection, else its last one, else {}. 'lines' has one item for each
" line from 'first' to 'last': a final line break, and padding past a line's end, are left out.
function! vimai#snapshot#selection() abort
  return s:selection(has_key(s:KINDS, mode()), s:MAXCOL)
endfunction

function! vimai#snapshot#take(full) abort
  let limit = a:full ? s:FULL : s:COMPACT
  let window = vimai#snapshot#window()
  let buffers = getbufinfo({'buflisted': 1})
  call sort(buffers, {a, b -> b.lastused - a.lastused})
  let facts = {
        \ 'name': has('nvim') ? 'Neovim' : 'Vim',
        \ 'pid': getpid(),
        \ 'cwd': getcwd(),
        \ 'used': empty(buffers) ? 0 : buffers[0].lastused,
        \ 'search': s:clip(@/, limit.width),
        \ 'search_is_foreign': s:is_copied(@/),
        \ 'quickfix': s:quickfix(limit),
        \ 'windows': s:windows(window, limit),
        \ 'buffers': {'total': len(buffers), 'items': map(buffers[: limit.entries - 1],
        \   {_, buffer -> {'path': s:path(buffer.bufnr), 'modified': buffer.changed}})}}
  if window == win_getid()
    call extend(facts, s:code(has_key(s:KINDS, mode()), limit))
  elseif window
    noautocmd call win_execute(window, 'call extend(facts, s:code(0, limit))')
  endif
  return facts
endfunction

function! s:shows_code(window) abort
  let buffer = winbufnr(a:window)
  return a:window && buffer > 0
        \ && win_gettype(a:window) =~# '\v^%(preview)?$'
        \ && getbufvar(buffer, '&buftype') !~# '\v^%(terminal|quickfix|prompt)$'
        \ && !has_key(getbufvar(buffer, ''), 'vimai')
endfunction

function! s:path(buffer) abort
  return a:buffer > 0 && bufname(a:buffer) !=# '' ? expand('#' .. a:buffer .. ':p', 1) : ''
endfunction

function! s:clip(text, width) abort
  let head = strcharpart(a:text, 0, a:width)
  let rest = strlen(a:text) - strlen(head)
  return rest ? printf('%s[%d more bytes cut]', head, rest) : head
endfunction

" Selections

function! s:selection(live, most) abort
  let kind = get(s:KINDS, a:live ? mode() : visualmode(), '')
  let ends = a:live ? [getpos('v'), getpos('.')] : [getpos("'<"), getpos("'>")]
  let [start, end] = sort(ends, 's:compare')
  if empty(kind) || start[1] < 1 || start[1] > line('$')
    return {}
  endif
  let [first, last] = [start[1], min([end[1], line('$')])]
  let excluded = &selection ==# 'exclusive' && start != end && !end[3]
  if kind ==# 'character' && excluded && end[2] == 1
    let last = end[1] - 1
  endif
  let lines = getline(first, first + min([last - first, a:most - 1]))
  if kind ==# 'block' && a:most < s:MAXCOL && max([start[2], end[2]]) > s:MAX_BLOCK_COLUMN
    " Measuring screen cells that far out takes seconds.
    let lines = []
  elseif kind ==# 'block'
    let [left, right] = s:edges(start, end, a:live, first + len(lines) - 1)
    call map(lines, 's:between(v:val, left, right)')
  elseif kind ==# 'character'
    if first + len(lines) - 1 == end[1]
      let lines[-1] = s:up_to(lines[-1], end[2], !excluded)
    endif
    let lines[0] = strpart(lines[0], start[2] - 1)
  endif
  return {'first': first, 'last': last, 'lines': lines, 'kind': kind, 'live': a:live}
endfunction

function! s:compare(one, other) abort
  return get(filter(map([1, 2, 3], 'a:one[v:val] - a:other[v:val]'), 'v:val'), 0)
endfunction

" The text before a byte column, and the character there if it is included.
function! s:up_to(line, column, included) abort
  let rest = strpart(a:line, a:column - 1)
  return strpart(a:line, 0, a:column - 1) .. strpart(rest, 0, byteidx(rest, a:included))
endfunction

" The screen cells that come before a position, and those up to its end.
function! s:cells(position) abort
  let [_, number, column, offset] = a:position
  let line = getline(number)
  let before = strdisplaywidth(s:up_to(line, column, 0))
  if column > strlen(line) || line[column - 1] ==# "\t" && &virtualedit =~# '\vall|block'
    return [before + offset, before + offset + 1]
  endif
  return [before, strdisplaywidth(s:up_to(line, column, 1))]
endfunction

function! s:edges(start, end, live, last) abort
  let [top, bottom] = [s:cells(a:start), s:cells(a:end)]
  let excluded = &selection ==# 'exclusive' && bottom[0] >= top[1]
  let [left, right] = [min([top[0], bottom[0]]), max([top[1], bottom[excluded ? 0 : 1]])]
  let view = winsaveview()
  if a:live
    return [left, view.curswant == s:MAXCOL ? s:MAXCOL : right]
  endif
  " The marks do not say whether `$` made the block ragged, but \%V knows. To it, a tab is whole.
  let reach = map([a:start, a:end], 'strdisplaywidth(s:up_to(getline(v:val[1]), v:val[2], 1))')
  call cursor(a:start[1], 1)
  let beyond = '\m\%>' .. max(reach + [top[1], bottom[1]]) .. 'v\%V'
  let ragged = search(beyond, 'cnW', a:last, s:SEARCH_MS)
  call winrestview(view)
  return [left, ragged ? s:MAXCOL : right]
endfunction

" The longest start of a line that fits in so many screen cells.
function! s:fit(line, cells) abort
  let head = strpart(a:line, 0, a:cells + 1)
  if strchars(head) == strlen(head) && strdisplaywidth(head) == strlen(head)
        \ && char2nr(head[-1 :]) < 0x80
    return strpart(head, 0, a:cells)
  endif
  let [low, high] = [0, min([a:cells, strchars(a:line, 1)])]
  while low < high
    let middle = (low + high + 1) / 2
    if strdisplaywidth(strpart(a:line, 0, byteidx(a:line, middle))) <= a:cells
      let low = middle
    else
      let high = middle - 1
    endif
  endwhile
  return strpart(a:line, 0, byteidx(a:line, low))
endfunction

" As in a yank, the part of a tab or wide character that an edge cuts through becomes spaces.
function! s:between(line, left, right) abort
  let text = a:right == s:MAXCOL ? a:line : s:fit(a:line, a:right)
  if strlen(text) < strlen(a:line)
    let text ..= repeat(' ', a:right - strdisplaywidth(text))
  endif
  let before = s:fit(text, a:left)
  if strlen(before) == strlen(text) || strdisplaywidth(before) == a:left
    return strpart(text, strlen(before))
  endif
  let before = s:up_to(text, strlen(before) + 1, 1)
  return repeat(' ', strdisplaywidth(before) - a:left) .. strpart(text, strlen(before))
endfunction

" The code window

function! s:code(live, limit) abort
  let selection = s:selection(a:live, a:limit.selected)
  if !empty(selection)
    " One long line may use the room that other lines leave.
    let width = max([a:limit.width, 20 * a:limit.width / max([1, len(selection.lines)])])
    call map(selection.lines, 's:clip(v:val, width)')
  endif
  let cursor = s:cursor(a:limit)
  let starts = uniq([cursor.first, cursor.line, get(selection, 'first', cursor.line)])
  return {
        \ 'cwd': getcwd(),
        \ 'file': {'path': s:path(bufnr()), 'type': &filetype, 'modified': &modified,
        \   'length': line('$'), 'key': join(map(starts, 's:key(v:val)'), "\n")},
        \ 'search_is_foreign': s:is_copied(@/) && !s:occurs(@/),
        \ 'cursor': cursor,
        \ 'selection': selection,
        \ 'diagnostics': s:diagnostics(a:limit)}
endfunction

" `*` copies text into the search pattern, where it outlasts the file, which may be a secret one.
function! s:is_copied(pattern) abort
  return a:pattern =~# '\m^\\[<V]'
endfunction

function! s:occurs(pattern) abort
  try
    return search('\m' .. a:pattern, 'cnw', 0, s:SEARCH_MS) > 0
  catch
    return 0
  endtry
endfunction

" What may begin a private key at or above a line, for the reader to judge: the lines that are
" shown can be too far inside a key to tell.
function! s:key(line) abort
  let above = reverse(getline(max([1, a:line - s:KEY_LINES]), a:line))
  let [_, index, start, _] = matchstrpos(above, '\%#=1\m\CP\%(RIVATE KEY\|rivate-Lines\)')
  if index < 0
    return ''
  endif
  let text = join(getline(a:line - index, a:line - index + 5), "\n")
  return strcharpart(strpart(text, start), 0, 600)
endfunction

function! s:cursor(limit) abort
  let first = max([1, line('.') - a:limit.around])
  let lines = map(getline(first, line('.') + a:limit.around), 's:clip(v:val, a:limit.width)')
  let column = strchars(strpart(getline('.'), 0, col('.') - 1)) + 1
  if column > a:limit.width
    let skipped = column - a:limit.width / 2
    let lines[line('.') - first] = printf('[%d characters cut]', skipped)
          \ .. s:clip(strcharpart(getline('.'), skipped), a:limit.width)
  endif
  let before = min([column - 1, 60])
  let near = strcharpart(getline('.'), column - 1 - before, 120)
  let word = matchstr(near, '\m\k*\%' .. (strlen(strcharpart(near, 0, before)) + 1) .. 'c\k\+')
  return {'line': line('.'), 'column': column, 'word': word, 'first': first, 'lines': lines}
endfunction

function! s:windows(code, limit) abort
  let tabs = uniq([tabpagenr()] + (a:code ? [win_id2tabwin(a:code)[0]] : []))
  let windows = filter(getwininfo(), 'index(tabs, v:val.tabnr) >= 0 && s:shows_code(v:val.winid)')
  return {'total': len(windows), 'items': map(windows[: a:limit.entries - 1], {_, window -> {
        \ 'path': s:path(window.bufnr), 'first': window.topline, 'last': window.botline,
        \ 'current': window.winid == a:code}})}
endfunction

" Lists

function! s:entry(item, width) abort
  " With its buffer wiped, nothing says whether its text came from a secret file.
  let text = !a:item.bufnr && a:item.lnum ? '(withheld: unknown file)' : a:item.text
  return {'path': s:path(a:item.bufnr), 'line': a:item.lnum, 'column': a:item.col,
        \ 'type': a:item.type, 'text': s:clip(text, a:width)}
endfunction

" A quickfix or location list, of which only the part at its current entry is copied.
function! s:list(Get, most) abort
  let list = a:Get({'size': 0, 'idx': 0, 'title': 0})
  let list.first = max([1, min([list.idx - 2, list.size - a:most + 1])])
  let list.items = list.size <= a:most ? a:Get() : map(range(list.first, list.first + a:most - 1),
        \ {_, index -> a:Get({'idx': index, 'items': 0}).items[0]})
  return list
endfunction

function! s:quickfix(limit) abort
  let list = s:list(function('getqflist'), a:limit.entries)
  return {'title': s:clip(list.title, a:limit.width), 'total': list.size, 'first': list.first,
        \ 'current': list.idx, 'items': map(list.items, 's:entry(v:val, a:limit.width)')}
endfunction

let s:NEOVIM_DIAGNOSTICS = 'vim.tbl_map(function(d) return {bufnr = _A, lnum = d.lnum + 1,'
      \ .. ' col = d.col + 1, type = ("EWIN"):sub(d.severity, d.severity), text = d.message} end,'
      \ .. ' package.loaded["vim.diagnostic"] and vim.diagnostic.get(_A) or {})'

" Those nearest the cursor first. Linters copy theirs to the location list, so repeats are dropped.
function! s:diagnostics(limit) abort
  let size = getloclist(0, {'size': 0}).size
  let most = size > s:MAX_LOCATIONS ? a:limit.entries : size
  let locations = s:list(function('getloclist', [0]), most)
  let all = locations.items + get(get(get(g:, 'ale_buffer_info', {}), bufnr(), {}), 'loclist', [])
        \ + (has('nvim') ? luaeval(s:NEOVIM_DIAGNOSTICS, bufnr()) : [])
  let [buffer, line, nearest] = [bufnr(), line('.'), {}]
  for item in all
    let nearest[printf('%d %09d %d %d %s', item.bufnr != buffer, abs(item.lnum - line),
          \ item.bufnr, item.lnum, item.text)] = item
  endfor
  let kept = sort(keys(nearest))[: a:limit.entries - 1]
  return {'total': len(nearest) + size - len(locations.items),
        \ 'items': map(kept, 's:entry(nearest[v:val], a:limit.width)')}
endfunction
