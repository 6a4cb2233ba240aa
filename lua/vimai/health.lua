-- :checkhealth looks for a Lua module.
return {
  check = function()
    vim.health.start('vimai')
    for _, finding in ipairs(vim.fn['vimai#health#findings']()) do
      vim.health[finding[1]](finding[2])
    end
  end,
}
