"""The C++ register API, AscendC::Reg or MicroAPI. Its calls choose among the overloads of rows/."""
