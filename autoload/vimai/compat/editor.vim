" Small things that Vim and Neovim spell differently.

function! vimai#compat#editor#name() abort
  if has('nvim')
    let number = api_info().version
    return printf('Neovim %d.%d.%d', number.major, number.minor, number.patch)
  endif
  return printf('Vim %d.%d.%d', v:version / 100, v:version % 100, v:versionlong % 10000)
endfunction

" The address at which the editor can be asked with no help from the plugin, if there is one.
function! vimai#compat#editor#address() abort
  return has('nvim') ? v:servername : ''
endfunction

" Run a command in a terminal in the current window, which holds an empty buffer.
function! vimai#compat#editor#terminal(command, cwd, environment, Exit) abort
  let options = {'cwd': a:cwd, 'env': a:environment}
  if has('nvim')
    call termopen(a:command, extend(options, {'on_exit': {_, status -> a:Exit(status)}}))
    startinsert
  else
    call term_start(a:command, extend(options,
          \ {'curwin': 1, 'term_kill': 'term', 'exit_cb': {_, status -> a:Exit(status)}}))
  endif
endfunction

" The span of the function at (buffer, line, column, or class), by Neovim's own parser, or [].
function! vimai#compat#editor#function(...) abort
  return has('nvim') ? luaeval('require("vimai.function").around(unpack(_A))', a:000) : []
endfunction
