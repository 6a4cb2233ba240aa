" One line on the command line, and never a hit-enter prompt. :messages has all of a long one.

let s:RETRY_MS = 200

function! vimai#message#show(text) abort
  call s:echo('None', a:text)
endfunction

function! vimai#message#error(text) abort
  call s:echo('ErrorMsg', 'vimai: ' .. a:text)
endfunction

function! vimai#message#fits(text) abort
  return stridx(a:text, "\n") < 0 && strdisplaywidth(a:text) < v:echospace
endfunction

function! vimai#message#count(number, noun) abort
  return printf('%d %s%s', a:number, a:noun, a:number == 1 ? '' : 's')
endfunction

" It takes Enter too, since a `y` may be one that the user was typing anyway.
function! vimai#message#confirm(text) abort
  try
    return input(a:text .. ' [y/N] ') =~? '\v^\s*y%[es]\s*$'
  catch /\m^Vim:Interrupt$/
    return 0
  finally
    redraw
    echo ''
  endtry
endfunction

function! s:echo(highlight, text) abort
  " What the user is typing or reading there stays in view.
  if mode() =~# '\m^[cr]' && empty(state('m'))
    return timer_start(s:RETRY_MS, {-> s:echo(a:highlight, a:text)})
  endif
  redraw
  execute 'echohl' a:highlight
  echomsg a:text
  if !vimai#message#fits(a:text)
    let half = (v:echospace - 5) / 2
    redraw
    echo matchstr(a:text, '\m^.*\%<' .. half .. 'v') .. ' ... '
          \ .. matchstr(a:text, '\m\%>' .. (strdisplaywidth(a:text) - half) .. 'v.*')
  endif
  echohl None
endfunction
