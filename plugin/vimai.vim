" vimai: ask a language model from inside Vim or Neovim. See :help vimai.

if exists('g:loaded_vimai') || &compatible
  finish
endif
let g:loaded_vimai = 1

if !(has('nvim-0.10') || has('patch-9.0.0285') && has('job'))
  command! -nargs=* -range -bang AI echoerr 'vimai needs Vim 9.0.0285 with +job, or Neovim 0.10'
  finish
endif

" No -bar, and no file completion: either would change a prompt.
command! -nargs=* -range -bang -complete=customlist,vimai#complete AI
      \ call vimai#ask(<range> ? [<line1>, <line2>] : [], <bang>0, <q-mods>, <q-args>)
command! -nargs=* -range -bang -complete=customlist,vimai#complete AIAsk
      \ call vimai#ask_code(<range> ? [<line1>, <line2>] : [], <bang>0, <q-mods>, <q-args>)
command! -nargs=+ -complete=customlist,vimai#complete AIFollow call vimai#follow(<q-mods>, <q-args>)
command! -nargs=* -range AIEdit call vimai#edit(<range> ? [<line1>, <line2>] : [], <q-args>)
command! -nargs=* -range -complete=customlist,vimai#references#complete AIAdd
      \ call vimai#add(<range> ? [<line1>, <line2>] : [], <q-args>)
command! -nargs=? -bar AIDrop call vimai#references#drop(<q-args>)
command! -nargs=* AIHistory call vimai#history#open(<q-args>)
command! -bar AIAccept call vimai#proposal#accept()
command! -bar AICancel call vimai#queue#cancel()
command! -bar AIClose call vimai#close()
command! -bar AIHealth call vimai#health#open()
command! -bar AIInfo call vimai#info()
command! -bar AIInstall call vimai#terminal#install()
command! -bar AIReject call vimai#proposal#reject()
command! -bar AISession call vimai#session()
command! -bar -bang AIShare call vimai#share#set(<bang>1)
command! -bar AITerminal call vimai#terminal#continue(<q-mods>)
command! -bar AIToggle call vimai#window#toggle(<q-mods>)

noremap <Plug>(vimai-prompt) <Cmd>call vimai#key('prompt')<CR>
noremap <Plug>(vimai-ask) <Cmd>call vimai#key('ask')<CR>
noremap <Plug>(vimai-add) <Cmd>call vimai#key('add')<CR>
noremap <Plug>(vimai-edit) <Cmd>call vimai#key('edit')<CR>
nnoremap <Plug>(vimai-toggle) <Cmd>AIToggle<CR>
nnoremap <Plug>(vimai-cancel) <Cmd>AICancel<CR>

let s:keys = get(g:, 'vimai_keys', {})
let s:key = type(s:keys) == v:t_dict ? get(s:keys, 'prompt', '<Leader>ai') : ''
for s:mode in empty(s:key) ? [] : ['n', 'x']
  if empty(maparg(s:key, s:mode)) && !hasmapto('<Plug>(vimai-prompt)', s:mode)
    execute s:mode .. 'map' s:key '<Plug>(vimai-prompt)'
  endif
endfor

let s:left = 0
augroup vimai
  autocmd!
  autocmd CmdlineChanged : if getcmdline() =~# '\mAI\|ai[! ]' | call vimai#cmdline#changed() | endif
  autocmd CmdlineLeave : if stridx(getcmdline(), 'ai') >= 0 | call vimai#cmdline#leave() | endif
  autocmd WinLeave * let s:left += 1 | let w:vimai_left = s:left
  autocmd SessionLoadPost [[]AI\ *] call vimai#scratch#drop_if_restored()
augroup END

if get(g:, 'vimai_autostart') || get(g:, 'vimai_share')
  call timer_start(100, {-> vimai#start()})
endif
