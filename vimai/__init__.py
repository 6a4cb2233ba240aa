"""Ask a language model from inside Vim or Neovim."""
