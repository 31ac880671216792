#include "output/hdf5_file.hpp"

#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "output/files.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine::output {
namespace {

constexpr int format_version = 1;

class Handle {
public:
    explicit Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
    Handle(Handle&& other) noexcept : id_(other.release()) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }  // NOLINT(*-explicit-*): it stands for the id in every call.
    hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

private:
    hid_t id_;
};

// The innermost error, cut down to the system's words ("No space left on device") where it quotes them.
std::string last_error() {
    std::string cause = "HDF5 failed";
    const auto keep = [](unsigned depth, const H5E_error2_t* error, void* target) -> herr_t {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(target) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &cause);
    constexpr std::string_view lead = "error message = '";
    const std::size_t quote = cause.find(lead);
    if (quote == std::string::npos) return cause;
    cause.erase(0, quote + lead.size());
    return cause.substr(0, cause.find('\''));
}

hid_t native_type(NumberType type) {
    if (type == NumberType::uint8) return H5T_NATIVE_UINT8;
    if (type == NumberType::uint16) return H5T_NATIVE_UINT16;
    return type == NumberType::uint32 ? H5T_NATIVE_UINT32 : H5T_NATIVE_FLOAT;
}

// Column names come from users' headers, and HDF5 reads "/" and "." as paths.
std::string link_name(std::string name) {
    std::ranges::replace(name, '/', '_');
    std::ranges::replace(name, '\0', '_');
    return name.empty() || name == "." ? "_" : name;
}

}  // namespace

class Hdf5File::Writer {
public:
    explicit Writer(std::filesystem::path path) : path_(std::move(path)) {
        H5dont_atexit();  // Its handler crashes on a file that could not be flushed.
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
        const Handle creation = timeless(H5P_FILE_CREATE);
        const Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
        check(H5Pset_file_locking(access, false, true));  // The folder is locked, and some NFS mounts have no locks.
        file_ = own(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, creation, access));
        links_ = own(H5Pcreate(H5P_LINK_CREATE));
        check(H5Pset_char_encoding(links_, H5T_CSET_UTF8));
        groups_ = timeless(H5P_GROUP_CREATE);
        check(H5Pset_link_creation_order(groups_, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
        datasets_ = timeless(H5P_DATASET_CREATE);
        const Handle scalar = own(H5Screate(H5S_SCALAR));
        const Handle version =
            own(H5Acreate2(file_, "format_version", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT));
        check(H5Awrite(version, H5T_NATIVE_INT, &format_version));
    }

    void create_array(const std::string& name, hid_t type, std::uint64_t length) {
        const std::uint64_t room = std::filesystem::space(path_).available;
        const std::size_t width = H5Tget_size(type);
        if (length > room / width) {
            throw InputError("{} needs {} in {}, but the disk has {} free. Choose an --out folder with more room", name,
                             format_bytes(length * width), path_.string(), format_bytes(room));
        }
        make_parents(name);
        arrays_.emplace(name, Array{create(file_, name, type, length), type, length});
    }

    void append(const std::string& name, std::span<const std::byte> numbers) {
        Array& array = arrays_.at(name);
        const std::size_t width = H5Tget_size(array.type);
        const hsize_t count = numbers.size() / width;
        if (numbers.size() % width != 0 || count > array.length - array.filled) {
            throw std::logic_error(fmt::format("the numbers do not fit the array {}", name));
        }
        if (count == 0) return;
        const Handle source = own(H5Screate_simple(1, &count, nullptr));
        const Handle target = own(H5Dget_space(array.dataset));
        check(H5Sselect_hyperslab(target, H5S_SELECT_SET, &array.filled, nullptr, &count, nullptr));
        check(H5Dwrite(array.dataset, array.type, source, target, H5P_DEFAULT, numbers.data()));
        array.filled += count;
    }

    // Only the dataset is flushed: flushing the file would change where later objects go, and so its bytes.
    std::uint64_t sync_array(const std::string& name) {
        const Handle& dataset = arrays_.at(name).dataset;
        check(H5Dflush(dataset));
        void* descriptor = nullptr;
        check(H5Fget_vfd_handle(file_, H5P_DEFAULT, &descriptor));
        if (fdatasync(*static_cast<int*>(descriptor)) != 0)
            fail_to_write(path_, std::generic_category().message(errno));
        return H5Dget_offset(dataset);
    }

    void write_texts(const std::string& name, std::span<const std::string> texts) {
        make_parents(name);
        write(file_, name, texts);
    }

    void write_table(const std::string& name, const Table& table) {
        make_parents(name);
        const Handle group = own(H5Gcreate2(file_, name.c_str(), links_, groups_, H5P_DEFAULT));
        std::set<std::string> taken;
        for (const Column& column : table.columns) {
            const std::string link = claim_name(taken, link_name(column.name));
            std::visit([&](const auto& values) { write(group, link, std::span(values)); }, column.values);
        }
    }

    void close() {
        for (auto& [name, array] : arrays_) {
            if (array.filled != array.length) throw std::logic_error(fmt::format("the array {} is not full", name));
            check(H5Dclose(array.dataset.release()));
        }
        check(H5Fclose(file_.release()));
    }

private:
    struct Array {
        Handle dataset;
        hid_t type;
        hsize_t length;
        hsize_t filled = 0;
    };

    void check(std::int64_t status) const {
        if (status < 0) fail_to_write(path_, last_error());
    }

    [[nodiscard]] Handle own(hid_t id) const {
        check(id);
        return Handle(id);
    }

    [[nodiscard]] Handle timeless(hid_t kind) const {
        Handle list = own(H5Pcreate(kind));
        check(H5Pset_obj_track_times(list, false));
        return list;
    }

    // Groups that HDF5 makes by itself could carry time stamps.
    void make_parents(const std::string& name) const {
        for (std::size_t end = name.find('/', 1); end != std::string::npos; end = name.find('/', end + 1)) {
            const std::string parent = name.substr(0, end);
            if (H5Lexists(file_, parent.c_str(), H5P_DEFAULT) > 0) continue;
            const Handle group = own(H5Gcreate2(file_, parent.c_str(), links_, groups_, H5P_DEFAULT));
        }
    }

    // Contiguous, and never filled in advance: those are HDF5's defaults.
    [[nodiscard]] Handle create(hid_t parent, const std::string& name, hid_t type, hsize_t length) const {
        const Handle space = own(H5Screate_simple(1, &length, nullptr));
        return own(H5Dcreate2(parent, name.c_str(), type, space, links_, datasets_, H5P_DEFAULT));
    }

    void store(hid_t parent, const std::string& name, hid_t type, hsize_t length, const void* data) const {
        Handle dataset = create(parent, name, type, length);
        if (length > 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
        check(H5Dclose(dataset.release()));  // Small datasets reach the disk only now.
    }

    void write(hid_t parent, const std::string& name, std::span<const std::int64_t> values) const {
        store(parent, name, H5T_NATIVE_INT64, values.size(), values.data());
    }

    void write(hid_t parent, const std::string& name, std::span<const double> values) const {
        store(parent, name, H5T_NATIVE_DOUBLE, values.size(), values.data());
    }

    // Padded strings are far quicker to write and to read, unless a few long ones would swell all the others.
    void write(hid_t parent, const std::string& name, std::span<const std::string> texts) const {
        constexpr std::size_t heap_overhead = 32;
        std::size_t width = 1;
        std::size_t unpadded = 0;
        for (const std::string& text : texts) {
            width = std::max(width, text.size());
            unpadded += text.size() + heap_overhead;
        }
        const Handle type = own(H5Tcopy(H5T_C_S1));
        check(H5Tset_cset(type, H5T_CSET_UTF8));
        if (width * texts.size() > 2 * unpadded) {
            std::vector<const char*> pointers(texts.size());
            std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
            check(H5Tset_size(type, H5T_VARIABLE));
            store(parent, name, type, texts.size(), pointers.data());
            return;
        }
        std::string padded(width * texts.size(), '\0');
        for (std::size_t i = 0; i < texts.size(); ++i) texts[i].copy(&padded[i * width], width);
        check(H5Tset_size(type, width));
        check(H5Tset_strpad(type, H5T_STR_NULLPAD));
        store(parent, name, type, texts.size(), padded.data());
    }

    std::filesystem::path path_;
    Handle file_;
    Handle links_;
    Handle groups_;
    Handle datasets_;
    std::map<std::string, Array> arrays_;
};

Hdf5File::Hdf5File(const std::filesystem::path& path) : writer_(std::make_unique<Writer>(path)) {}

Hdf5File::~Hdf5File() = default;

void Hdf5File::create_array(const std::string& name, NumberType type, std::uint64_t length) {
    writer_->create_array(name, native_type(type), length);
}

void Hdf5File::append(const std::string& name, std::span<const std::byte> numbers) {
    writer_->append(name, numbers);
}

std::uint64_t Hdf5File::sync_array(const std::string& name) {
    return writer_->sync_array(name);
}

void Hdf5File::write_texts(const std::string& name, std::span<const std::string> texts) {
    writer_->write_texts(name, texts);
}

void Hdf5File::write_table(const std::string& group, const Table& table) {
    writer_->write_table(group, table);
}

void Hdf5File::close() {
    writer_->close();
}

}  // namespace pathmine::output
