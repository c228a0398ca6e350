# The packages whose code runs on several goroutines.
# SQLite's transpiled C is left uninstrumented: it is not ours, and would take most of the time.
CGO_ENABLED=1 go test -race -short -skip "$long_tests|TestForgottenWordsLeaveTheFiles" -vet=off -gcflags='modernc.org/...=-race=false -d=checkptr=0' \
  ./companion ./companion/{app,bot,care,catalog,hub,langchain,mcp,panel,review,server,token} ./companion/model/{openai,langchain} \
  ./dsh ./memory ./recall/... ./internal/{backend/sqlite,refusal,usage,vector} ./examples/onebot
