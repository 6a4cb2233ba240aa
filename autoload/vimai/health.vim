" :AIHealth and :checkhealth vimai. A finding is [level, text].

let s:WAIT_SECONDS = 200

function! vimai#health#open() abort
  let buffer = vimai#report#open('[AI Health]', [])
  let Show = {found -> vimai#report#fill(buffer, map(s:editor() + found,
        \ 'printf("%-6s%s", toupper(v:val[0]), v:val[1])'))}
  call Show([['info', 'Checking the rest...']])
  call vimai#client#request('health', {}, {
        \ 'done': {event -> Show(event.findings)},
        \ 'failed': {event -> Show([['error', event.message]])}})
endfunction

" :checkhealth has to wait for them.
function! vimai#health#findings() abort
  let event = vimai#client#wait('health', {}, s:WAIT_SECONDS)
  return s:editor() + (has_key(event, 'findings') ? event.findings : [['error', event.message]])
endfunction

function! s:editor() abort
  let findings = [['ok', vimai#compat#editor#name()], ['info', 'Plugin: ' .. vimai#python#root()]]
  let definition = execute('verbose command AI')
  let own = matchstr(definition, '\v\n[!"b| ]*AI .{-}%(\n[!"b| ]{4}\u|$)@=')
  if own =~# '\mvimai#ask('
    return add(findings, ['ok', ':AI is vimai''s'])
  endif
  return add(findings, ['error', printf('Another plugin has taken :AI (%s): load vimai after it',
        \ matchstr(own, '\m\n\t\zs[^\n]*'))])
endfunction
