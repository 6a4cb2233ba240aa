" The window that shows [AI Response]: where it is, and what part it shows.

let s:SPLITS = {'right': 'botright vertical', 'left': 'topleft vertical', 'bottom': 'botright',
      \ 'top': 'topleft'}
" A wrapped line hangs under the text of its list item, or of one of vimai's own lines.
let s:HANGING = '\v^\s*%(\d+[.)]|[^[:alnum:][:space:]#]\+=) '

let s:position = ''
let s:before_opening = {}

" The window in this tab, or 0.
function! vimai#window#id() abort
  return max([0, bufwinid(vimai#transcript#number())])
endfunction

function! vimai#window#open(mods) abort
  let [buffer, asked] = [vimai#transcript#buffer(), s:asked_position(a:mods)]
  if vimai#window#id() && (empty(asked) || asked ==# s:position)
    return
  endif
  let settings = s:settings()
  let position = empty(asked) ? settings.position : asked
  if position ==# 'tab' && mode() !~# '\m[nc]'
    " It would take the cursor from a user who has gone on typing.
    return
  elseif position ==# 'tab' && s:position ==# 'tab' && win_gotoid(get(win_findbuf(buffer), 0))
    return
  endif
  call vimai#window#hide()
  let [s:position, s:before_opening] = [position, {'layout': winlayout(), 'sizes': winrestcmd()}]
  try
    let window = s:create(buffer, settings.border)
  catch /\m:E36:/
    return vimai#message#error('no room for the answer window: close one, then :AIToggle')
  endtry
  call vimai#window#dress(window)
  call vimai#size#opened(window, position, settings)
  execute printf('autocmd vimai WinClosed %d ++once call s:closing(%d)', window, window)
  call vimai#window#follow([window])
  call vimai#window#retitle()
endfunction

function! vimai#window#hide() abort
  let windows = win_findbuf(vimai#transcript#number())
  if !empty(windows)
    call vimai#followup#hide()
    call map(windows, 'vimai#scratch#close(v:val)')
    call vimai#scratch#restore_sizes(s:before_opening)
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
  call vimai#scratch#dress(a:window, ' %{%vimai#status#line()%} ')
  let commands = ['setlocal winfixwidth winfixheight scrolloff=0 virtualedit=none',
        \ 'silent! setlocal smoothscroll', 'setlocal breakindentopt=min:12,list:-1',
        \ 'let &l:formatlistpat = s:HANGING', 'call vimai#fences#define()']
  if vimai#transcript#has_reasoning()
    let commands += ['setlocal foldmethod=expr foldexpr=vimai#answer#fold() foldenable',
          \ 'setlocal foldtext=vimai#answer#fold_text() foldlevel=0 foldminlines=0']
  endif
  noautocmd call win_execute(a:window, commands)
endfunction

function! vimai#window#retitle() abort
  if s:position ==# 'float' && vimai#window#id()
    call vimai#compat#float#title(vimai#window#id(), trim('[AI Response] ' .. vimai#status()))
  endif
  " This marks every status line for the next redraw. :redrawstatus would draw at once.
  noautocmd let &ruler = &ruler
endfunction

" The windows whose reader has not moved up from line `last`, or with `all` every one.
function! vimai#window#following(last, all) abort
  return filter(win_findbuf(vimai#transcript#number()), {_, window -> a:all
        \ || line('.', window) >= a:last && (window != win_getid() || mode() ==# 'n')})
endfunction

function! vimai#window#follow(windows) abort
  for window in a:windows
    call vimai#size#grow(window)
    " :normal would disturb Insert and Visual mode. winline() makes the view catch up, also
    " inside a line that is taller than the window.
    noautocmd call win_execute(window,
          \ 'call cursor([line("$"), 0x7fffffff, 0, 1]) | call winline()')
  endfor
endfunction

function! s:settings() abort
  let given = get(g:, 'vimai_window', {})
  let defaults = {'position': 'right', 'border': 'rounded', 'grow': 0, 'min_height': 3}
  let settings = extend(copy(defaults), type(given) == v:t_dict ? given : {'position': given})
  if index(keys(s:SPLITS) + ['tab', 'float'], settings.position) < 0
    call vimai#message#error('g:vimai_window must be right, left, bottom, top, tab or float')
    return defaults
  endif
  return settings.position ==# 'float' && !vimai#compat#float#exists() ? defaults : settings
endfunction

function! s:asked_position(mods) abort
  let is_before = a:mods =~# '\v<%(topleft|aboveleft|leftabove)>'
  if a:mods =~# '\vtab>'
    return 'tab'
  elseif a:mods =~# '\v<vertical>'
    return is_before ? 'left' : 'right'
  elseif is_before
    return 'top'
  endif
  return a:mods =~# '\v<%(botright|belowright|rightbelow|horizontal)>' ? 'bottom' : ''
endfunction

function! s:create(buffer, border) abort
  if s:position ==# 'float'
    return vimai#compat#float#open(a:buffer, vimai#compat#float#centred(1, 1), a:border)
  elseif s:position ==# 'tab'
    tab split
    execute 'keepalt buffer' a:buffer
    return win_getid()
  endif
  return vimai#scratch#split(win_getid(), s:SPLITS[s:position], a:buffer)
endfunction

function! s:closing(window) abort
  call vimai#size#closing(a:window)
  " No window can be closed from inside this event.
  call timer_start(0, {-> vimai#window#id() ? 0 : vimai#followup#hide()})
endfunction
