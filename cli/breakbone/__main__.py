from breakbone.main import main

main(prog_name="breakbone")
