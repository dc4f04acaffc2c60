from tpuplan.cli.main import main

main()
