" The keys in vimai's buffers. Each goes through <Plug>, and g:vimai_keys changes or drops it.

" `table` has rows of [name, default key, command, description, modes].
function! vimai#keys#map(table) abort
  for [name, default, command; rest] in a:table
    let [plug, key] = [printf('<Plug>(vimai-%s)', name), vimai#keys#get(name, default)]
    for mode in split(get(rest, 1, 'n'), '\zs')
      execute mode .. 'noremap <buffer>' plug '<Cmd>' .. command .. '<CR>'
      if !empty(key) && !hasmapto(plug, mode)
        execute mode .. 'map <buffer> <nowait>' key plug
      endif
    endfor
  endfor
endfunction

function! vimai#keys#get(name, default) abort
  let keys = get(g:, 'vimai_keys', {})
  let key = type(keys) == v:t_dict ? get(keys, a:name, a:default) : ''
  return empty(key) ? '' : key
endfunction

" A status line: a name, and then the keys, which a narrow window shows first.
function! vimai#keys#statusline(name, table) abort
  let hint = join(vimai#keys#describe(a:table, '%s %s'), ', ')
  return ' %<' .. a:name .. '%= ' .. substitute(hint, '%', '%%', 'g') .. ' '
endfunction

" A line for each key that is on, such as `\s send`.
function! vimai#keys#describe(table, format) abort
  let leader = keytrans(get(g:, 'mapleader', '\'))
  let lines = []
  for [name, default, _, description; _] in a:table
    let key = substitute(vimai#keys#get(name, default), '\c<Leader>', '\=leader', 'g')
    let lines += empty(key) || empty(description) ? [] : [printf(a:format, key, description)]
  endfor
  return lines
endfunction

" Map in one of the user's buffers, leaving out any key that is taken. Returns those mapped.
function! vimai#keys#lend(table) abort
  let free = filter(copy(a:table), 'empty(maparg(vimai#keys#get(v:val[0], v:val[1]), "n"))')
  call vimai#keys#map(free)
  return free
endfunction

function! vimai#keys#take_back(buffer, table) abort
  let keys = map(copy(a:table), 'vimai#keys#get(v:val[0], v:val[1])')
        \ + map(copy(a:table), 'printf("<Plug>(vimai-%s)", v:val[0])')
  let commands = map(filter(keys, '!empty(v:val)'), '"silent! nunmap <buffer> " .. v:val')
  let windows = win_findbuf(a:buffer)
  if !empty(windows)
    call win_execute(windows[0], commands)
  elseif bufexists(a:buffer)
    execute printf('autocmd vimai BufEnter <buffer=%d> ++once call execute(%s)',
          \ a:buffer, string(commands))
  endif
endfunction
