" The window that shows [AI Response]: where it is, how large, and what part it shows.

let s:DEFAULTS = {'position': 'right', 'border': 'rounded', 'grow': 0, 'min_height': 3}
let s:SIZES = {'right': [0.42, 0], 'left': [0.42, 0], 'bottom': [0, 0.4], 'top': [0, 0.4],
      \ 'tab': [0, 0], 'float': [0.7, 0.7]}
let s:SPLITS = {'right': 'botright vertical', 'left': 'topleft vertical', 'bottom': 'botright', 'top': 'topleft'}
let s:STATUSLINE = ' [AI Response] %<%{vimai#status()}%= g? '
let s:STEP = {'width': 5, 'height': 2}

let s:position = ''
" For each position, the size that the user gave it.
let s:by_hand = {}
let s:opened_size = {}
let s:before_maximum = {}
let s:before_opening = {}

" The window in this tab, or 0.
function! vimai#window#id() abort
  return max([0, bufwinid(vimai#transcript#number())])
endfunction

function! vimai#window#open(mods) abort
  let [buffer, asked] = [vimai#transcript#buffer(), s:asked_position(a:mods)]
  let position = empty(asked) ? s:settings().position : asked
  if vimai#window#id() && (empty(asked) || asked ==# s:position)
    return
  elseif position ==# 'tab' && s:position ==# 'tab' && win_gotoid(get(win_findbuf(buffer), 0))
    return
  endif
  call vimai#window#hide()
  let [s:position, s:before_maximum] = [position, {}]
  let s:before_opening = {'layout': winlayout(), 'sizes': winrestcmd()}
  try
    let window = s:create(buffer)
  catch /\m:E36:/
    return vimai#message#error('no room for the answer window: close one, then :AIToggle')
  endtry
  call vimai#window#dress(window)
  call s:apply(window, get(s:by_hand, position, s:configured_size()))
  let s:opened_size = s:size(window)
  execute printf('autocmd vimai WinClosed %d ++once call s:closing(%d)', window, window)
  call vimai#window#follow([window])
  call vimai#window#retitle()
endfunction

function! vimai#window#hide() abort
  let windows = win_findbuf(vimai#transcript#number())
  if !empty(windows)
    call vimai#followup#hide()
    call map(windows, 'vimai#scratch#close(v:val)')
    if winlayout() ==# get(s:before_opening, 'layout', []) && winnr('$') > 1
      execute s:before_opening.sizes
    endif
  endif
endfunction

function! vimai#window#toggle(mods) abort
  if vimai#window#id()
    call vimai#window#hide()
  else
    call vimai#window#open(a:mods)
  endif
endfunction

function! vimai#window#dress(window) abort
  call vimai#scratch#dress(a:window, s:STATUSLINE)
  let commands = ['setlocal winfixwidth winfixheight scrolloff=0', 'silent! setlocal smoothscroll',
        \ 'call vimai#fences#define()']
  if vimai#transcript#has_reasoning()
    let commands += ['setlocal foldmethod=expr foldexpr=vimai#answer#fold() foldenable',
          \ 'setlocal foldtext=vimai#answer#fold_text() foldlevel=0 foldminlines=0']
  endif
  noautocmd call win_execute(a:window, commands)
endfunction

function! vimai#window#retitle() abort
  let window = vimai#window#id()
  if !window
    redrawstatus!
  elseif vimai#compat#float#is(window)
    call vimai#compat#float#title(window, trim('[AI Response] ' .. vimai#status()))
  else
    " Setting it marks every status line for the next redraw.
    noautocmd call setwinvar(window, '&statusline', getwinvar(window, '&statusline'))
  endif
endfunction

" The windows whose reader has not moved up from line `last`, or with `all` every one.
function! vimai#window#following(last, all) abort
  return filter(win_findbuf(vimai#transcript#number()), {_, window -> a:all
        \ || line('.', window) >= a:last && (window != win_getid() || mode() ==# 'n')})
endfunction

function! vimai#window#follow(windows) abort
  for window in a:windows
    if vimai#compat#float#is(window) && s:settings().grow && empty(s:before_maximum)
      call s:apply(window, get(s:by_hand, 'float', s:configured_size()))
    endif
    " :normal would disturb Insert and Visual mode. Without line('w0') the view lags behind.
    noautocmd call win_execute(window, 'call cursor(line("$"), v:maxcol) | call line("w0")')
  endfor
endfunction

" A split has one side that can move, so all four keys move that.
function! vimai#window#resize(side, direction) abort
  let size = s:size(win_getid())
  for side in has_key(size, a:side) ? [a:side] : keys(size)
    let size[side] = max([1, size[side] + a:direction * v:count1 * s:STEP[side]])
  endfor
  let [s:by_hand[s:position], s:before_maximum] = [size, {}]
  call s:apply(win_getid(), size)
endfunction

function! vimai#window#maximize() abort
  if empty(s:before_maximum)
    let s:before_maximum = {'size': s:size(win_getid()), 'sizes': winrestcmd()}
    call s:apply(win_getid(), map(s:size(win_getid()), 'v:key ==# "width" ? &columns : &lines'))
  else
    let before = s:before_maximum
    let s:before_maximum = {}
    execute s:position ==# 'float' ? 'call s:apply(win_getid(), before.size)' : before.sizes
  endif
endfunction

function! vimai#window#reset_size() abort
  execute empty(s:before_maximum) ? '' : 'call vimai#window#maximize()'
  silent! call remove(s:by_hand, s:position)
  call s:apply(win_getid(), s:configured_size())
  let s:opened_size = s:size(win_getid())
endfunction

" Where a float of this size goes, within the screen.
function! vimai#window#centered(size) abort
  let [columns, rows] = [&columns - 2, &lines - &cmdheight - 3]
  let [width, height] = [min([a:size.width, columns]), min([a:size.height, rows])]
  return {'width': width, 'height': height, 'col': (columns - width) / 2, 'row': (rows - height) / 2}
endfunction

function! s:settings() abort
  let given = get(g:, 'vimai_window', {})
  let settings = extend(copy(s:DEFAULTS), type(given) == v:t_dict ? given : {'position': given})
  if !has_key(s:SIZES, settings.position)
    call vimai#message#error('g:vimai_window must be one of ' .. join(sort(keys(s:SIZES)), ', '))
    let settings.position = 'right'
  elseif settings.position ==# 'float' && !vimai#compat#float#exists()
    let settings = s:DEFAULTS
  endif
  return settings
endfunction

function! s:asked_position(mods) abort
  let is_before = a:mods =~# '\v<%(topleft|aboveleft|leftabove)>'
  if a:mods =~# '\vtab>'
    return 'tab'
  elseif a:mods =~# '\v<vertical>'
    return is_before ? 'left' : 'right'
  endif
  return is_before ? 'top' : a:mods =~# '\v<%(botright|belowright|rightbelow|horizontal)>' ? 'bottom' : ''
endfunction

function! s:create(buffer) abort
  if s:position ==# 'float'
    return vimai#compat#float#open(a:buffer, vimai#window#centered(s:configured_size()), s:settings().border)
  elseif s:position ==# 'tab'
    tab split
    execute 'keepalt buffer' a:buffer
    return win_getid()
  endif
  return vimai#scratch#split(win_getid(), s:SPLITS[s:position], a:buffer)
endfunction

" Up to 1, a setting is a share of the screen.
function! s:configured_size() abort
  let size = {}
  for [side, default, screen] in [['width', s:SIZES[s:position][0], &columns], ['height', s:SIZES[s:position][1], &lines]]
    if default > 0
      let value = get(s:settings(), side, default)
      let size[side] = max([1, float2nr(value <= 1 ? value * screen : value)])
    endif
  endfor
  return size
endfunction

function! s:size(window) abort
  return map(s:configured_size(), 'v:key ==# "width" ? winwidth(a:window) : winheight(a:window)')
endfunction

function! s:apply(window, size) abort
  if s:position !=# 'float'
    for [side, cells] in winnr('$') > 1 ? items(a:size) : []
      noautocmd call win_execute(a:window, (side ==# 'width' ? 'vertical resize ' : 'resize ') .. cells)
    endfor
    return
  endif
  " Placed for its full height, so that the top edge stays while it grows.
  let [place, settings] = [vimai#window#centered(a:size), s:settings()]
  if settings.grow && empty(s:before_maximum) && !has_key(s:by_hand, 'float')
    let place.height = min([place.height, max([settings.min_height, vimai#compat#float#rows(a:window)])])
  endif
  call vimai#compat#float#move(a:window, place)
endfunction

" The mouse and CTRL-W resize it too.
function! s:closing(window) abort
  let size = get(s:before_maximum, 'size', s:size(a:window))
  if s:position !=# 'float' && size != s:opened_size && winnr('$') > 1
    let s:by_hand[s:position] = size
  endif
  call timer_start(0, {-> empty(win_findbuf(vimai#transcript#number())) ? vimai#followup#hide() : 0})
endfunction
