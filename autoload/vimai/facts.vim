" What the server is told about the editor: with each request, and when it asks.

let s:PLAIN = [v:t_string, v:t_number, v:t_float, v:t_bool, v:t_list]

function! vimai#facts#place() abort
  let window = vimai#snapshot#window()
  if !window
    return {'cwd': getcwd(), 'file': ''}
  endif
  let [tab, number] = win_id2tabwin(window)
  return {'cwd': getcwd(number, tab), 'file': vimai#facts#file(winbufnr(window))}
endfunction

" Sent each time, so that a change takes effect at the next question.
function! vimai#facts#settings() abort
  let variables = {}
  for name in filter(keys(g:), 'v:val[:5] ==# "vimai_"')
    if index(s:PLAIN, type(g:[name])) >= 0
      let variables[name[6:]] = g:[name]
    endif
  endfor
  return {'variables': variables,
        \ 'environment': filter(environ(), 'v:key =~# ''\v^%(OPENAI|VIMAI|LANGSMITH)_''')}
endfunction

" A buffer's file, or '' if it has none on this disk.
function! vimai#facts#file(buffer) abort
  let name = bufname(a:buffer)
  let is_file = name !=# '' && name !~# '\m^\a\+://' && getbufvar(a:buffer, '&buftype') ==# ''
  return is_file ? getbufinfo(a:buffer)[0].name : ''
endfunction

" The loaded buffer of a file, or 0. bufnr() would take the path for a pattern.
function! vimai#facts#buffer(path) abort
  return bufloaded(a:path) ? bufadd(a:path) : 0
endfunction

function! vimai#facts#query(event) abort
  try
    return {'result': s:QUERIES[a:event.name](a:event.arguments)}
  catch
    return {'error': v:exception}
  endtry
endfunction

function! s:buffers(_) abort
  let buffers = []
  for buffer in getbufinfo({'bufloaded': 1})
    if vimai#facts#file(buffer.bufnr) !=# ''
      call add(buffers, extend({'path': buffer.name},
            \ buffer.changed ? {'lines': getbufline(buffer.bufnr, 1, '$')} : {}))
    endif
  endfor
  return buffers
endfunction

let s:QUERIES = {
      \ 'buffers': function('s:buffers'),
      \ 'confirm': {asked -> vimai#message#confirm(asked.text)},
      \ 'function': {asked -> call('vimai#compat#editor#function', [asked.number] + asked.at)},
      \ 'manual': {asked -> vimai#manual#query(asked)},
      \ 'snapshot': {asked -> vimai#snapshot#take(asked.full)}}
