// Does with ROOT what `read_with_uproot.py` does, and compares RDataFrame with RNTupleReader.
// It then adds an object to the file, and reads both again.

#include <ROOT/RDataFrame.hxx>
#include <ROOT/RNTupleReader.hxx>
#include <TFile.h>

#include <fstream>
#include <optional>

struct Streams {
   std::string lengths[2], values;

   template <class T> static void append(std::string &bytes, T value) { bytes.append((const char *)&value, sizeof value); }
   template <class T> void add(const T &value, int = 0) { append(values, value); }
   template <class T> void add(const std::optional<T> &value, int level = 0) {
      append<std::uint64_t>(lengths[level], value.has_value());
      if (value) add(*value);
   }
   template <class T, class List> void add_list(const List &list) {
      append<std::uint64_t>(lengths[0], list.size());
      for (T item : list) add(item, 1);
   }
   template <class T> void add(const std::vector<T> &list) { add_list<T>(list); }
   template <class T> void add(const ROOT::RVec<T> &list) { add_list<T>(list); }
   std::string all() const { return lengths[0] + lengths[1] + values; }
};

struct Dump {
   std::unique_ptr<ROOT::RNTupleReader> reader;
   ROOT::RDataFrame frame;
   std::string out;

   Dump(const char *path) : reader(ROOT::RNTupleReader::Open("Events", path)), frame("Events", path) {
      for (auto &field : reader->GetDescriptor().GetTopLevelFields()) visit(field);
   }

   template <class T, class InFrame = T> bool column(const std::string &name, const std::string &type, const char *number) {
      if (type != ROOT::RField<T>::TypeName()) return false;
      Streams viewed, framed;
      auto view = reader->GetView<T>(name);
      for (auto entry : reader->GetEntryRange()) viewed.add(view(entry));
      // Each type that RDataFrame is compiled for takes seconds.
      if constexpr (!std::is_void_v<InFrame>) {
         // That of ROOT 6.40.00 crashes on any RNTuple without entries, even on one that ROOT wrote.
         if (reader->GetNEntries()) frame.Foreach([&](const InFrame &value) { framed.add(value); }, {name});
         if (framed.all() != viewed.all()) throw std::runtime_error("RDataFrame differs in " + name);
      }
      out += name + " " + number + "\n" + viewed.all();
      return true;
   }

   template <class T> bool shapes(const std::string &name, const std::string &type, const char *number) {
      using Optional = std::optional<T>;
      constexpr bool is_framed = std::is_same_v<T, float> || std::is_same_v<T, bool>;
      // RDataFrame shows an optional as a list too.
      using InList = std::conditional_t<is_framed, ROOT::RVec<T>, void>;
      return column<T, std::conditional_t<is_framed, T, void>>(name, type, number) ||
             column<std::vector<T>, InList>(name, type, number) ||
             column<Optional, InList>(name, type, number) ||
             column<std::vector<Optional>, void>(name, type, number);
   }

   void visit(const ROOT::RFieldDescriptor &field) {
      auto &all = reader->GetDescriptor();
      auto name = all.GetQualifiedFieldName(field.GetId()), type = field.GetTypeName();
      if (type.empty()) {
         for (auto &member : all.GetFieldIterable(field)) visit(member);
         return;
      }
      bool is_known = shapes<bool>(name, type, "bool") || shapes<float>(name, type, "float32") ||
                      shapes<double>(name, type, "float64") || shapes<std::int8_t>(name, type, "int8") ||
                      shapes<std::uint8_t>(name, type, "uint8") || shapes<std::int16_t>(name, type, "int16") ||
                      shapes<std::uint16_t>(name, type, "uint16") || shapes<std::int32_t>(name, type, "int32") ||
                      shapes<std::uint32_t>(name, type, "uint32") || shapes<std::int64_t>(name, type, "int64") ||
                      shapes<std::uint64_t>(name, type, "uint64");
      if (!is_known) throw std::runtime_error(name + " has the type " + type);
   }
};

// The paths come from standard input, one in a line.
void read_with_root() {
   for (std::string path; std::getline(std::cin, path);) {
      auto before = Dump(path.c_str()).out;
      TNamed note("note", "added");
      std::unique_ptr<TFile>(TFile::Open(path.c_str(), "UPDATE"))->WriteTObject(&note);
      std::unique_ptr<TFile> file(TFile::Open(path.c_str()));
      if (!file->Get<TNamed>("note") || Dump(path.c_str()).out != before) throw std::runtime_error("UPDATE spoils " + path);
      std::ofstream(path + ".read", std::ios::binary) << before;
   }
}
