local async = require("tcm.async")
local check = require("check")

return {
  ["tasks run side by side, and all end before an error is raised"] = function()
    local gate, order = async.signal(), {}
    check.raises("first", async.each, { "first", "second" }, function(name)
      if name == "first" then
        gate:wait()
        error(name)
      end
      gate:fire()
      async.sleep(1)
      table.insert(order, name)
    end)
    check.equal(order, { "second" })
  end,

  ["a task inherits its parent's context, and can't change it"] = function()
    local seen = async
      .spawn(function()
        async.context().stage = "outer"
        local inner = async.spawn(function()
          local inherited = async.context().stage
          async.context().stage = "inner"
          return inherited
        end)
        return { inner:join(), async.context().stage }
      end)
      :join()
    check.equal(seen, { "outer", "outer" })
  end,
}
