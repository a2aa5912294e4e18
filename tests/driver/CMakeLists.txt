# The stand-ins go by the names of the driver's libraries, so that dlopen finds them loaded. They
# lie outside bin, and no other program sees them.
foreach(name cuda nvidia-ml)
  add_library(fake_${name} SHARED fake_${name}.cpp)
  stoker_configure(fake_${name})
  set_target_properties(fake_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1)
endforeach()

stoker_add_tests(driver_tests
  SOURCES driver_test.cpp LIBRARIES stoker_objects fake_cuda fake_nvidia-ml GTest::gmock_main)
target_link_options(driver_tests PRIVATE LINKER:--no-as-needed)
add_test(NAME driver.fakes COMMAND driver_tests)
