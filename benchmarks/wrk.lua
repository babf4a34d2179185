-- Sends the raw requests of a file, separated by NUL bytes, in turn, and counts wrong statuses.
local requests, turn, threads = {}, 0, {}

function setup(thread) threads[#threads + 1] = thread end

function init(args)
  wanted, wrong = {}, 0
  for status in args[2]:gmatch("%d+") do wanted[tonumber(status)] = true end
  for raw in io.open(args[1], "rb"):read("*a"):gmatch("[^%z]+") do requests[#requests + 1] = raw end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status)
  if not wanted[status] then wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests, summary.duration, threads[1]:get("wrong") + lost)
end
