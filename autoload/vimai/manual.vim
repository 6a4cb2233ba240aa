" Facts for the vim_help and vim_state tools. Nothing here changes the editor.

function! vimai#manual#query(request) abort
  if a:request.what ==# 'folders'
    let folders = [fnamemodify(&helpfile, ':h')] + globpath(&runtimepath, 'doc', 1, 1)
    return map(folders, {_, folder -> fnamemodify(folder, ':p')})
  endif
  let Report = a:request.what ==# 'option'
        \ ? function('s:option', [a:request.name]) : function('s:mappings')
  let facts = {}
  let window = vimai#snapshot#window()
  noautocmd call win_execute(window ? window : win_getid(), 'let facts = Report()')
  return facts
endfunction

function! s:option(name) abort
  " The name comes from a model: only that of an option which exists goes into a command.
  if a:name !~# '\v^\w+$' || a:name ==? 'key' || !exists('+' .. a:name)
    return {}
  endif
  return {
        \ 'here': execute('verbose set ' .. a:name .. '?'),
        \ 'global': execute('verbose setglobal ' .. a:name .. '?'),
        \ }
endfunction

function! s:mappings() abort
  return {
        \ 'leader': keytrans(get(g:, 'mapleader', '\')),
        \ 'localleader': keytrans(get(g:, 'maplocalleader', '\')),
        \ 'scripts': execute('scriptnames'),
        \ 'mappings': map(maplist(), {_, mapping -> s:described(mapping)}),
        \ }
endfunction

function! s:described(mapping) abort
  let wanted = ['lhs', 'rhs', 'mode', 'noremap', 'buffer', 'expr', 'desc', 'sid', 'lnum']
  return filter(a:mapping, {key -> index(wanted, key) >= 0})
endfunction
