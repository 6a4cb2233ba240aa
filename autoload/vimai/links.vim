" The places that an answer names: path:line, and help tags. None of its text is ever executed.

" In backticks a path may have spaces.
let s:PLACE = '\v`@1<=([^`:]+)%(:(\d+))=%([-:]\d+)*`@=|([^[:space:]`''"<>*:,;]+)%(:(\d+))='
let s:MAX_PATH = 300

function! vimai#links#open() abort
  let found = filter(s:places(line('.')), 'v:val.end >= col(".")')
  if empty(found)
    return vimai#message#error('no file of this project is named here')
  endif
  let [place, window] = [found[0], vimai#snapshot#window()]
  if window
    call vimai#answer#leave_for(window)
  else
    topleft vnew
  endif
  normal! m'
  execute 'hide buffer' bufadd(fnamemodify(place.filename, ':.'))
  setlocal buflisted
  execute place.lnum ? printf('normal! %dGzvzz', place.lnum) : ''
endfunction

function! vimai#links#quickfix() abort
  let [first, last] = vimai#answer#span()
  let [items, seen] = [[], {}]
  for line in filter(range(first, last), 'getline(v:val) =~# ''\m:\d'' && s:is_answer(v:val)')
    for place in filter(s:places(line), 'v:val.lnum')
      if !has_key(seen, place.filename .. ':' .. place.lnum)
        let seen[place.filename .. ':' .. place.lnum] = 1
        call add(items, extend(place, {'text': trim(getline(line))}))
      endif
    endfor
  endfor
  if empty(items)
    return vimai#message#error('this answer names no path:line that exists')
  endif
  call setqflist([], ' ', {'title': 'vimai', 'items': items})
  call vimai#answer#leave_for(win_getid())
  botright copen
endfunction

function! vimai#links#help() abort
  let cited = '\v`:h%[elp] \zs[^` ]+\ze`|\|\zs[^| ]+\ze\||:h%[elp] \zs\S+|`\zs[^` ]+\ze`|\S+'
  let found = filter(s:matches(getline('.'), cited), 'v:val[2] + 1 >= col(".")')
  let word = get(found, 0, [''])[0]
  for tag in [word, trim(word, '.,;!?`*'), trim(word, '.,;:!?`*()'), "'" .. word .. "'"]
    " A bar would end :help, and start another command.
    if tag =~# '\m^[!-{}~]\+$' && index(getcompletion(tag, 'help'), tag) >= 0
      call vimai#answer#leave_for(win_getid())
      execute 'botright help' tag
      return
    endif
  endfor
  call vimai#message#error('this editor has no help tag ' .. word)
endfunction

function! s:is_answer(line) abort
  return empty(filter(values(vimai#transcript#marks()), 'stridx(getline(a:line), v:val) == 0'))
endfunction

function! s:matches(text, pattern) abort
  let [found, match] = [[], matchstrpos(a:text, a:pattern)]
  while match[1] >= 0 && len(found) < 1000
    call add(found, match)
    let match = matchstrpos(a:text, a:pattern, match[2], 1)
  endwhile
  return found
endfunction

" Brackets and other scripts' letters may be part of a path, or stand before it with no space.
function! s:readings(text) abort
  let text = trim(strcharpart(a:text, strchars(a:text) - s:MAX_PATH), '.)]', 2)
  let starts = map(s:matches(text, '\m[[(]\|[^ -~]'), 'v:val[2]')
  return map([0] + starts, 'strpart(text, v:val)')
endfunction

" The files that exist among those named on a line.
function! s:places(line) abort
  let turn = get(vimai#turns#all(), vimai#turns#at(a:line), {'root': ''})
  let here = vimai#facts#place()
  let folders = filter([turn.root, here.cwd, fnamemodify(here.file, ':h')], '!empty(v:val)')
  let places = []
  for [text, _, end] in s:matches(getline(a:line), s:PLACE)
    let [name, number] = matchlist(text, '\v^([^:]*):=(\d*)')[1:2]
    let paths = flatten(map(s:readings(name), {_, each -> each =~# '\m^[/~]'
          \ ? fnamemodify(each, ':p') : map(copy(folders), 'v:val .. "/" .. each')}))
    for path in filter(paths, 'filereadable(v:val)')[:0]
      call add(places, {'filename': simplify(path), 'lnum': str2nr(number), 'end': end})
    endfor
  endfor
  return places
endfunction
