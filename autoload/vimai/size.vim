" How large the answer window is. A size has the sides that can move: a split has only one.

let s:DEFAULTS = {'right': {'width': 0.46}, 'left': {'width': 0.46}, 'bottom': {'height': 0.4},
      \ 'top': {'height': 0.4}, 'tab': {}, 'float': {'width': 0.7, 'height': 0.7}}
let s:STEP = {'width': 5, 'height': 2}
let s:LEAST_ROOM = {'width': 10, 'height': 6}

let s:position = 'tab'
let s:settings = {}
" For each position, the size that the user gave it.
let s:by_hand = {}
let s:at_opening = {}
let s:before_maximum = {}

function! vimai#size#opened(window, position, settings) abort
  let [s:position, s:settings, s:before_maximum] = [a:position, a:settings, {}]
  call s:apply(a:window, s:leaves_room(get(s:by_hand, a:position, {})))
  let s:at_opening = s:current(a:window)
endfunction

" The mouse and CTRL-W resize it too.
function! vimai#size#closing(window) abort
  let size = get(s:before_maximum, 'size', s:current(a:window))
  if s:position !=# 'float' && size != s:at_opening && winnr('$') > 1
    let s:by_hand[s:position] = size
  endif
endfunction

function! vimai#size#grow(window) abort
  if s:is_growing()
    call s:apply(a:window, s:configured())
  endif
endfunction

function! vimai#size#step(side, direction) abort
  let size = s:current(win_getid())
  for side in has_key(size, a:side) ? [a:side] : keys(size)
    let size[side] = max([1, size[side] + a:direction * v:count1 * s:STEP[side]])
  endfor
  let [s:by_hand[s:position], s:before_maximum] = [size, {}]
  call s:apply(win_getid(), size)
endfunction

function! vimai#size#maximize() abort
  if !s:restore()
    let s:before_maximum = {'size': s:current(win_getid()), 'sizes': winrestcmd()}
    call s:apply(win_getid(), map(s:configured(), 's:screen(v:key)'))
  endif
endfunction

function! vimai#size#reset() abort
  call s:restore()
  silent! call remove(s:by_hand, s:position)
  call vimai#size#opened(win_getid(), s:position, s:settings)
endfunction

" Returns whether it was maximized.
function! s:restore() abort
  let [before, s:before_maximum] = [s:before_maximum, {}]
  if empty(before)
    return 0
  elseif s:position ==# 'float'
    call s:apply(win_getid(), before.size)
  else
    execute before.sizes
  endif
  return 1
endfunction

" A split takes the whole screen after :only or CTRL-W J, or when the terminal shrinks.
function! s:leaves_room(size) abort
  let cramped = filter(copy(a:size), 'v:val > s:screen(v:key) - s:LEAST_ROOM[v:key]')
  return empty(a:size) || !empty(cramped) && s:position !=# 'float' ? s:configured() : a:size
endfunction

function! s:resized() abort
  if vimai#window#id() && empty(s:before_maximum)
    call s:apply(vimai#window#id(), s:leaves_room(s:current(vimai#window#id())))
  endif
endfunction

function! s:is_growing() abort
  return s:position ==# 'float' && s:settings.grow
        \ && empty(s:before_maximum) && !has_key(s:by_hand, 'float')
endfunction

function! s:screen(side) abort
  return a:side ==# 'width' ? &columns : &lines
endfunction

" Up to 1, a setting is a share of the screen.
function! s:configured() abort
  let size = map(copy(s:DEFAULTS[s:position]), 'get(s:settings, v:key, v:val)')
  return map(size, 'max([1, float2nr(v:val <= 1 ? v:val * s:screen(v:key) : v:val)])')
endfunction

function! s:current(window) abort
  return map(s:configured(), 'v:key ==# "width" ? winwidth(a:window) : winheight(a:window)')
endfunction

function! s:apply(window, size) abort
  if vimai#compat#float#is(a:window)
    " Placed for its full height, so that the top edge stays while it grows.
    let place = vimai#compat#float#centred(a:size.width, a:size.height)
    if s:is_growing()
      let needed = max([s:settings.min_height, vimai#compat#float#rows(a:window)])
      let place.height = min([place.height, needed])
    endif
    call vimai#compat#float#move(a:window, place)
  elseif winnr('$') > 1
    noautocmd call win_execute(a:window, values(map(copy(a:size),
          \ '(v:key ==# "width" ? "vertical resize " : "resize ") .. v:val')))
  endif
endfunction

augroup vimai_size
  autocmd!
  autocmd VimResized * call s:resized()
augroup END
