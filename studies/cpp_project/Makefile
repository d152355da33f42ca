CXXFLAGS = -O2 -std=c++17 -Wall

bot: src/main.o src/policy.o
	$(CXX) $^ -o $@

src/main.o src/policy.o: src/policy.h
