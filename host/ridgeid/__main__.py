from ridgeid.cli.main import main

main(prog_name="ridgeid")
